// expect: 64 64
// items: 64
// loops: long
__global__ void k(int *out) {
    __shared__ int locks[2], retries[64];
    __shared__ volatile int counts[2];
    int t = threadIdx.x, bucket = t % 2;
    if (t < 2) locks[t] = counts[t] = 0;
    retries[t] = 0;
    __syncthreads();
    for (;;) {
        int *lock = &locks[bucket];
        int was = atomicCAS(lock, 0, 1);
        if (was == 0) break;
        __nanosleep(8);
    }
    counts[bucket]++;
    __threadfence_block();
    atomicExch(&locks[bucket], 0);
    while (atomicCAS(&locks[bucket], 0, 1)) retries[t]++;
    counts[bucket]++;
    __threadfence_block();
    atomicExch(&locks[bucket], 0);
    __syncthreads();
    if (t < 2) out[t] = counts[t];
}
