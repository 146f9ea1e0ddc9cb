// A lock in one bit of a word.
// groups: 4
// items: 64
// expect: 4 4 4 4
__global__ void k(int *out) {
    __shared__ int lock;
    __shared__ volatile int n;
    if (!threadIdx.x) lock = 0, n = 0;
    __syncthreads();
    if (threadIdx.x % 16 == 0) {
        while (atomicOr(&lock, 1) & 1)
            ;
        n = n + 1;
        __threadfence_block();
        atomicAnd(&lock, ~1);
    }
    __syncthreads();
    if (!threadIdx.x) out[blockIdx.x] = n;
}
