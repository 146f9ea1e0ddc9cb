// refuse: limit of 512
template <int N> __device__ int f() { return f<N + 1>(); }
__global__ void k(int *out) { *out = f<0>(); }
