// The kernels of the launch tests.

typedef float real;
typedef global const real *reals;
typedef struct { int id; float weight; } Item;
enum Mode { OFF, ON };

kernel void scale(global float *data, real factor) { data[get_global_id(0)] *= factor; }

kernel void first(global float *out, reals in, global void *untyped, constant float4 *wide) {
  *out = in ? in[0] + wide->w : -1;
}

kernel void integers(global long *out, unsigned count, enum Mode mode, signed char small) { *out = count + mode + small; }

kernel void weigh(global float *out, global const Item items[], Item extra) { *out = items[1].weight + extra.weight; }

kernel void reverse(global int *data, local int *shared) {
  size_t me = get_local_id(0);
  shared[me] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = shared[get_local_size(0) - 1 - me];
}

kernel void ids(global int *out) {
  if (get_global_id(0) == get_global_offset(0) && get_global_id(1) == get_global_offset(1) && get_global_id(2) == get_global_offset(2))
    vstore4((int4)(get_global_id(0), get_global_id(1), get_global_id(2), get_work_dim()), 0, out);
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global int *out) { out[get_global_id(0)] = get_local_size(0); }

kernel void tally(global int *out, int amount) { out[0] += amount; atomic_add(&TOTAL, amount); }
