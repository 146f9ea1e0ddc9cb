// One warp waits in an `if`, and the other in the loop after it.
// groups: 2
// items: 64
// expect: 0 0
__global__ void k(int *out) {
    int t = threadIdx.x;
    __shared__ int s[32];
    int r = 0;
    if (t < 32)
        for (int i = 0; i < 3; i++) {
            __syncthreads();
            r += s[t];
            __syncthreads();
        }
    for (int i = 0; t >= 32 && i < 3; i++) {
        s[t - 32] = i + 1;
        __syncthreads();
        __syncthreads();
    }
    if (t < 32 && r != 6) atomicAdd(out, 1);
}
