// expect: 1
__device__ int kept(int value) { __shared__ int slot; decltype(slot) copy = value; copy = 3; return value; }
__global__ void k(int *out) { *out = kept(1); }
