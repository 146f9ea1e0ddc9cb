// expect: 2016 64 2464 2
// items: 64
// loops: long
// The threads that spin must let the others go on.
__device__ void lock(int *taken) { while (atomicCAS(taken, 0, 1) != 0) {} __threadfence_block(); }
__device__ void unlock(int *taken) { __threadfence_block(); atomicExch(taken, 0); }
__global__ void k(int *out) {
    __shared__ int taken, is_ready, message;
    __shared__ volatile int total, visits;
    int t = threadIdx.x;
    if (t == 0) taken = is_ready = total = visits = 0;
    __syncthreads();
    lock(&taken);
    total += t;
    visits = visits + 1;
    unlock(&taken);
    __syncthreads();
    if (t == 0) out[0] = total, out[1] = visits;
    if (t < 32) {
        while (!*(volatile int *)&is_ready) {}
        __threadfence_block();
        atomicAdd(&out[2], *(volatile int *)&message);
    } else if (t == 40) {
        *(volatile int *)&message = 77;
        __threadfence_block();
        *(volatile int *)&is_ready = 1;
    }
    // One lane holds the lock for its warp.
    __syncthreads();
    if (t % 32 == 0) lock(&taken);
    __syncwarp();
    if (t % 32 == 7) out[3]++;
    __syncwarp();
    if (t % 32 == 0) unlock(&taken);
}
