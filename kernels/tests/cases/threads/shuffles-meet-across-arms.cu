// expect: 111860 409547 622509
// items: 70
__global__ void k(int *out) {
    __shared__ int s[96];
    int t = threadIdx.x, got;
    if (t % 2) got = __shfl_xor_sync(~0u, t * 3, 1);
    else got = __shfl_xor_sync(~0u, -t, 1);
    atomicAdd(&out[0], got * t);
    if (t % 4 < 2) { s[t] = got; __syncwarp(); got = t < 68 ? s[t ^ 2] : 0; }
    else { s[t] = 7 * t; __syncwarp(); got = s[t ^ 2]; }
    atomicAdd(&out[1], got * t);
    // The first half meets by itself on the way.
    if (t % 32 < 16) { got = __reduce_add_sync(0xffff, t); got += __popc(__ballot_sync(~0u, t % 3)); }
    else got = __popc(__ballot_sync(~0u, t % 5));
    atomicAdd(&out[2], got * t);
}
