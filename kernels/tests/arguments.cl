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

// Finds the last work-item. Intel's CPU runtime lets others through an `if` that picks one by its three ids.
kernel void ids(global int *out) {
  for (uint axis = 0; axis < 3; axis++) atomic_max(&out[axis], (int)get_global_id(axis));
  atomic_max(&out[3], (int)get_work_dim());
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed(global int *out) { out[get_global_id(0)] = get_local_size(0); }

kernel void tally(global int *out, int amount) { out[0] += amount; atomic_add(&TOTAL, amount); }
