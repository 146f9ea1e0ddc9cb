// refuse: function pointer
__device__ int f() { return 1; }
__global__ void k(int *out) { int (*p)() = f; *out = p(); }
