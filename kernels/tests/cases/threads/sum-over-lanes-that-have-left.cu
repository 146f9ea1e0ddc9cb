// expect: 210 747
// items: 50
// CUDA does not say what a lane gives that has returned or does not exist, and programs rely on what the GPU does.
__global__ void k(int *out) {
    int t = threadIdx.x, sum = t + 1;
    if (t >= 20 && t < 32) return;
    for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
    if (t % 32 == 0) out[t / 32] = sum;
}
