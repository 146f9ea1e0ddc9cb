// expect: 16 -7 8 4 255 2
// items: 8
// golden: cpu
__device__ double sum;
__device__ long long least;
__device__ unsigned long long count;
__global__ void k(int *out) {
  __shared__ double own;
  __shared__ unsigned bits, down;
  if (!threadIdx.x) own = bits = down = 0;
  __syncthreads();
  atomicAdd(&sum, 2.0);
  atomicMin(&least, -(long long)threadIdx.x);
  atomicAdd(&count, 1ULL << 40);
  atomicAdd_block(&own, 0.5);
  atomicOr(&bits, 1 << threadIdx.x);
  atomicDec(&down, 4);
  __threadfence();
  __syncthreads();
  if (!threadIdx.x) { out[0] = sum; out[1] = least; out[2] = count >> 40; out[3] = own; out[4] = bits; out[5] = down; }
}
