// refuse: limit of 20000
template <int D, long N> __device__ int f() { if constexpr (D) return f<D - 1, 2 * N>() + f<D - 1, 2 * N + 1>(); else return 0; }
__global__ void k(int *out) { *out = f<40, 0>(); }
