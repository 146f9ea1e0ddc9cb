// expect: 5 8
enum Flag { off, on };
struct Box { int v; __device__ Box(int v) : v(v) {} };
__device__ int operator&&(Flag, int b) { return b + 1; }
__device__ int operator||(bool, Box b) { return b.v + 2; }
__device__ int same(int x) { return x; }
__global__ void k(int *out) { out[0] = off && same(4); out[1] = true || Box(6); }
