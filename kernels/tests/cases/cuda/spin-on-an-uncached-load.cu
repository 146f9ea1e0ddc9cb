// The header makes the read volatile. nvcc takes it out of the loop, so this is not among the cases that nvcc checks.
// uses: races
// groups: 1
// items: 64
// expect: 2080
__device__ volatile int x[65];
__device__ int ready[65];
__global__ void k(int *out) {
    int t = threadIdx.x;
    int sum = 0;
    if (t < 63) {
        while (!__ldcv(&ready[t + 1]))
            ;
        __threadfence();
        sum = x[t + 1];
    }
    x[t] = sum + t + 1;
    __threadfence();
    atomicExch(ready + t, 1);
    if (t == 0) out[0] = x[0];
}
