// expect: 1
template <class... T> __device__ int f(T...) { return 1; }
__device__ int f(long) { return 2; }
__global__ void k(int *out) { *out = f(1); }
