// expect: 100131 100131 100131 100131 0
// items: 32
// The first four lanes meet the others at those lanes' only shuffle.
__global__ void k(int *out) {
    int t = threadIdx.x, value = t, first = 0;
    if (t < 4) first = __shfl_sync(~0u, value, 31);
    value += 100;
    int second = __shfl_sync(~0u, value, 0);
    out[t] = second * 1000 + first;
}
