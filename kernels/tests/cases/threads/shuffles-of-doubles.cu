// expect: 4032 684
// items: 64
__global__ void k(int *out) {
    double sum = threadIdx.x * 2 + 1e-9;
    for (int offset = 16; offset; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(&out[0], (int)sum);
    atomicAdd(&out[1], __popc(__match_any_sync(~0u, threadIdx.x % 3 * 1e100)));
}
