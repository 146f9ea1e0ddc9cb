// The count is only a limit on the wait.
// uses: races
// groups: 1
// items: 64
// expect: 7
__device__ volatile int flag;
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t == 0) {
        for (int spins = 0; spins < 50000000 && !flag; spins++)
            ;
        out[0] = flag;
    }
    if (t == 32) flag = 7;
}
