// expect: 4 4
// launches: 2
__device__ int *last;
kernel void remember(global int *p) { if (last) *last += 4; last = p; }
kernel void k(global int *o) { remember(o + 1); o[0] = *last; }
