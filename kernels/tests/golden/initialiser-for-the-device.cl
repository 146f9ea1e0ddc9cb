__device__ int flags[] = { 1, CLK_GLOBAL_MEM_FENCE, 3 };
kernel void k(global int *out) { *out = flags[1]; }
