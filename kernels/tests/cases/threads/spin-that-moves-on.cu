// Each thread waits for the next, in a loop whose index moves only when the wait is over.
// uses: races
// groups: 1
// items: 64
// expect: 2080
__device__ volatile int ready[65], x[65];
__global__ void k(int *out) {
    int t = threadIdx.x;
    int j = t + 1, end = min(t + 2, 64), sum = 0;
    while (j < end) {
        if (ready[j]) {
            sum += x[j];
            j++;
        }
    }
    x[t] = sum + t + 1;
    __threadfence();
    ready[t] = 1;
    if (t == 0) out[0] = x[0];
}
