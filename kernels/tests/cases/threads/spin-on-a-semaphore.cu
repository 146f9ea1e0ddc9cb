// A thread that finds the semaphore taken gives its count back, and tries again.
// groups: 1
// items: 64
// expect: 64
__device__ int sem = 1;
__device__ volatile int n;
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t % 32 == 0)
        while (atomicSub(&sem, 1) <= 0) atomicAdd(&sem, 1);
    __syncwarp();
    int c = __popc(__ballot_sync(~0u, 1));
    if (t % 32 == 0) {
        n = n + c;
        __threadfence();
        atomicAdd(&sem, 1);
    }
    __syncthreads();
    if (!t) out[0] = n;
}
