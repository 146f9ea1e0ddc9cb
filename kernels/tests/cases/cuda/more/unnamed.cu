namespace { __device__ int start = 20; __device__ int step() { return 2; } }
__device__ int other() { return start + step(); }
