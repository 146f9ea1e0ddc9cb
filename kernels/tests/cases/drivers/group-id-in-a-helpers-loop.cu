// expect: 1 3 2 9
// items: 64
// groups: 2
// PoCL 3.1 ended the process when it linked this kernel.
struct Level { short value; };
__device__ void by_block(Level *levels) {
  for (int i = 0; i < 8; i++) levels[threadIdx.x * 8 + i] = Level{(short)(blockIdx.x * 2.5f + i)};
  __syncthreads();
}
__device__ unsigned blocks() { return gridDim.x; }
__device__ void by_grid(Level *levels) {
  for (int i = 0; i < 8; i++) levels[threadIdx.x * 8 + i] = Level{(short)(blocks() * 1.25f + i)};
  __syncthreads();
}
__global__ void k(int *out) {
  __shared__ Level first[512], second[512];
  by_block(first);
  by_grid(second);
  if (threadIdx.x == 0) {
    out[blockIdx.x] = first[9].value;
    out[2 + blockIdx.x] = second[8 + 7 * blockIdx.x].value;
  }
}
