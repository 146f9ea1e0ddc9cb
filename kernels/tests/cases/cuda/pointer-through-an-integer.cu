// expect: 64 64 64
// items: 64
__device__ int *from(size_t address) { return (int *)address; }
__global__ void k(int *out) {
  __shared__ int one;
  if (threadIdx.x == 0) one = 1;
  __syncthreads();
  atomicAdd((int *)__shfl_sync(~0u, (unsigned long long)(out + threadIdx.x % 32), 0), one);
  size_t address = (size_t)out;
  address += sizeof(int);
  atomicAdd((int *)address, one);
  atomicAdd(from(address) + 1, one);
}
