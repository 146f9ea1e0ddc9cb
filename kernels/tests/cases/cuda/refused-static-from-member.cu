// refuse: whose initial value is no constant
struct S { int v; __device__ int first() { static int kept = v; return kept; } };
__global__ void k(int *out) { *out = S{ 1 }.first(); }
