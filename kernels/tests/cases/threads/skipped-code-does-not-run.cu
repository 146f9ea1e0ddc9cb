// expect: 0 0 0 8
// items: 8
// No thread gets to the divisions, the endless loops or the bad addresses.
__device__ int zero;
__device__ int stride_sum(int step, const int *data) {
    int sum = data[100 / step];
    for (int i = 0; i < 100; i += step) { __syncthreads(); sum += data[i]; }
    return sum;
}
__global__ void k(int *out) {
    int t = threadIdx.x, step = zero, *nowhere = step ? out : 0;
    if (t * step > 0) out[0] = stride_sum(step, nowhere);
    if (t < 8 * step) for (int i = 0; i < 100 / step; i++) out[1] += __shfl_sync(~0u, *nowhere, 0);
    for (unsigned long long i = 0; i != step * 2ull; i++) { if (t == 3) continue; __syncwarp(0xf7); out[2]++; }
    atomicAdd(&out[3], 1);
}
