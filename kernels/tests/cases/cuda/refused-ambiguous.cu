// refuse: ambiguous
__device__ int f(int);
__device__ int f(float);
__global__ void k(int *out) { *out = f(1.0); }
