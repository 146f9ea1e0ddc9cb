// expect: 128
// groups: 128
// items: 64
// The last block to finish adds up what all have written. The fence raises the language, where `arrive` must still build.
__device__ unsigned done;
__device__ int partial[128];
__device__ unsigned arrive(unsigned *count) { return atomicInc(count, gridDim.x); }
__global__ void __launch_bounds__(1024) k(int *out) {
    if (threadIdx.x != 0) return;
    partial[blockIdx.x] = 1;
    __threadfence();
    if (arrive(&done) == gridDim.x - 1) {
        __threadfence();
        int sum = 0;
        for (int i = 0; i < gridDim.x; i++) sum += partial[i];
        out[0] = sum;
    }
}
