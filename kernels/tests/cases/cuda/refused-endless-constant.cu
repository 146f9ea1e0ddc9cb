// refuse: limit
constexpr __device__ int f() { int n = 0; while (true) n ^= 1; return n; }
__global__ void k(int *out) { int row[f()]; }
