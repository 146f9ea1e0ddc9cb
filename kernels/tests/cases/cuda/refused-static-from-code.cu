// refuse: whose initial value is no constant
__device__ int f(int n) { static const int first = n; return first; }
__global__ void k(int *out) { *out = f(4); }
