// refuse: recursion
__device__ int f(int);
__device__ int g(int n) { return n ? f(n - 1) : 0; }
__device__ int f(int n) { return g(n); }
__global__ void k(int *out) { *out = f(*out); }
