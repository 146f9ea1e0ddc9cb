// refuse: `switch` in a constant
constexpr __device__ int f(int n) { switch (n) { case 1: return 3; default: return 4; } }
__global__ void k(int *out) { int row[f(1)]; *out = sizeof row; }
