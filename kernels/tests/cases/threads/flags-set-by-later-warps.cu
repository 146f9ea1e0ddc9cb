// expect: 160 224
// items: 96
// There is no barrier after the first, and the threads that wait come before the one that they wait for.
__device__ volatile int in_global;
__device__ bool is_set(int *flag) { return atomicAdd(flag, 0) != 0; }
__global__ void k(int *out) {
    __shared__ int in_shared;
    int t = threadIdx.x;
    if (t == 0) in_shared = 0;
    __syncthreads();
    if (t < 32) {
        while (!is_set(&in_shared)) {}
        atomicAdd(&out[0], atomicOr(&in_shared, 0));
    } else if (t < 64) {
        int seen;
        do seen = in_global; while (!seen);
        atomicAdd(&out[1], seen);
        if (t == 32) atomicExch(&in_shared, 5);
    } else if (t == 95) {
        in_global = 7;
    }
}
