// host: per__unit_cost=3
// kernel: by__unit_k
__device__ int per__unit_cost;
kernel void by__unit_k(global int *out) { per__unit_cost = 3; }
