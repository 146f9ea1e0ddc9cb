// The kernels of the load tests. No two updates commute, so any change of order shows.

kernel void mix_small(global uint *out) { *out = SMALL = SMALL * 31 + SALT; }
kernel void mix_large(global uint *out) { *out = BULK[0] = BULK[0] * 37 + SALT; }
kernel void mix_both(global uint *out) { *out = BULK[0] = BULK[0] * 41 + SMALL; }
kernel void add() { SMALL += SALT + ADDEND; }
