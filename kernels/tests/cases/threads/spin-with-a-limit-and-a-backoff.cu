// The loop counts and sleeps, but it still only waits.
// uses: races
// groups: 1
// items: 64
// expect: 7
__device__ int flag;
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t == 0) {
        unsigned delay = 8;
        int seen = 0;
        for (int spins = 0; spins < 5000000; spins++) {
            seen = atomicAdd(&flag, 0);
            if (seen) break;
            __nanosleep(delay);
            delay = min(delay * 2, 256u);
        }
        out[0] = seen;
    }
    if (t == 32) atomicExch(&flag, 7);
}
