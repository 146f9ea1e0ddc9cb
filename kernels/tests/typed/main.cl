// For typed_kernels.rs, which declares BIAS and Particle, and passes `-I include -D LANES=4`.
#include "nested/types.h"
#include <factor.h>
#include "nested/../nested/types.h"

#ifdef ANOTHER_DEVICE
#include "nested/another_device.h"
#else
#define EXTRA 0
#endif

extern global int BIAS;

kernel void values(global real *out, real a, uchar b, vector v, Mode mode, constant long *table) {
    *out = a + b + v.w + mode + table[1] + BIAS + FACTOR + EXTRA;
}

kernel void structs(global Particle *all, Particle one, Pair pair, global const struct pair_tag *tagged) {
    all[get_global_id(0)].mass = one.mass + pair.second + tagged->first;
}

kernel void memory(global void *bytes, local int *shared, global int (*rows)[2]) {
    shared[get_local_id(0)] = rows[get_local_id(0)][1];
    barrier(CLK_LOCAL_MEM_FENCE);
    ((global int *)bytes)[get_local_id(0)] = shared[1 - get_local_id(0)];
}

kernel void match(global int *in, int self, int grid, int stream, int BIAS, int None, int gen, int self_) {
    vstore8((int8)(self, grid, stream, BIAS, None, gen, self_, 0), 0, in);
}

kernel void new(global int *out) { *out += 1; }
kernel void new_(global int *out) { *out += 10; }
kernel void program(global int *out) { *out += 100; }
kernel void program_on(global int *out) { *out += 1000; }
kernel void into(global int *out) { *out += 10000; }

#define FIVE(p) int p##0, int p##1, int p##2, int p##3, int p##4
kernel void many(global int *out, FIVE(a), FIVE(b), FIVE(c), FIVE(d), FIVE(e)) { *out = 100 * a0 + e4; }
