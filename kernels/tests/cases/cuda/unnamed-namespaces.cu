// expect: 11 22
// link: more/unnamed.cu
// golden: cpu
namespace { __device__ int start = 10; __device__ int step() { return 1; } }
__device__ int other();
__global__ void k(int *out) { out[0] = start + step(); out[1] = other(); }
