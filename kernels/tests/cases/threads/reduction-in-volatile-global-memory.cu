// The last warp of a reduction, in place and with no barrier.
// groups: 2
// items: 64
// expect: 64 64
__device__ int G[128];
__global__ void k(int *out) {
    int t = threadIdx.x;
    volatile int *s = G + blockIdx.x * 64;
    s[t] = 1;
    __syncthreads();
    if (t < 32) {
        s[t] += s[t + 32];
        s[t] += s[t + 16];
        s[t] += s[t + 8];
        s[t] += s[t + 4];
        s[t] += s[t + 2];
        s[t] += s[t + 1];
    }
    if (!t) out[blockIdx.x] = s[0];
}
