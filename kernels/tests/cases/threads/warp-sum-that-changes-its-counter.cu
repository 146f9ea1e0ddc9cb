// expect: 100
// items: 32
// The branch makes the loop skip the offsets 4 and 2, so it must not be unrolled by its header alone.
__global__ void k(int *out) {
    int v = threadIdx.x;
    for (int offset = 16; offset; offset /= 2) {
        v += __shfl_xor_sync(~0u, v, offset);
        if (offset == 8) offset = 2;
    }
    if (threadIdx.x == 0) out[0] = v;
}
