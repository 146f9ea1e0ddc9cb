// expect: 39488 0
// items: 64
// groups: 1
// The first warp starts with a barrier of its own, so it stays one round behind the warp that feeds it.
__global__ void k(int *out) {
    __shared__ int stages[2][64];
    int t = threadIdx.x, digits = 0;
    if (t < 32) __syncthreads();
    for (int round = 0; round < 4; round++) {
        if (t >= 32) stages[round & 1][t] = round + 1;
        else digits = digits * 10 + stages[round & 1][63];
        __syncthreads();
    }
    atomicAdd(&out[t / 32], digits);
}
