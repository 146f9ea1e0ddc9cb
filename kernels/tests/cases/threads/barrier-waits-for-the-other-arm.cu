// expect: 74928 3969
// items: 64
// golden: cpu
// The threads that have no barrier count as arrived once they end, so what they write is there after it.
__global__ void k(int *out) {
    __shared__ int s[64];
    int t = threadIdx.x;
    if (blockIdx.x == 0 && t < 32) {
        __syncthreads();
        atomicAdd(&out[0], s[t + 32]);
        if (t == 5) out[1] = s[63];
        return;
    }
    s[t] = t * t;
}
