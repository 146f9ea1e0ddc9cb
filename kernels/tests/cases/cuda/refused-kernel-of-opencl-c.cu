// refuse: ends with `.cl`
__device__ int n;
kernel void k(global int *out) { *out = n; }
