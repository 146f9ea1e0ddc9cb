// expect: 20000 0
// items: 64
// groups: 20000
// Blocks that shared the library's counter would race, so there are many. The buffer counts the right ones and the wrong ones.
__global__ void k(int *out) {
  int a = __syncthreads_count(threadIdx.x < 10), b = __syncthreads_count(threadIdx.x < 20);
  if (threadIdx.x == 0) atomicAdd(&out[a == 10 && b == 20 ? 0 : 1], 1);
}
