// refuse: both
// generic: 1
__device__ int *kept;
kernel void k(global int *o) { int mine = 1; kept = &mine; o[0] = *kept; }
