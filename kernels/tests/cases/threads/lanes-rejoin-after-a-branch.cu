// expect: 528 528 32
// items: 64
// The other warp's vote makes threads wait in different places. Lanes that skip an `if` must not run ahead.
__global__ void k(int *out) {
    __shared__ volatile int s[48];
    int t = threadIdx.x, v = t + 1;
    if (t < 32) {
        if (t < 16) v = __shfl_xor_sync(0xffff, v, 1), s[32 + t] = 0;
        s[t] = v;
        for (int offset = 16; offset; offset /= 2) s[t] += s[t + offset];
        if (t >= 24) v = __shfl_xor_sync(0xff000000, v, 1);
        v = __reduce_add_sync(__activemask(), v);
        if (t == 0) out[0] = s[0], out[1] = v;
    } else {
        out[2] = __popc(__ballot_sync(~0u, 1));
    }
}
