// The odd lanes shuffle and vote among themselves, while the even ones wait for them in the other arm.
// options: -symbols-lockstep
// items: 40
// expect: 11020 20 272
__global__ void k(int *out) {
    int t = threadIdx.x, got;
    if (t % 2) {
        atomicAdd(&out[0], (t + 1) * __shfl_xor(t, 2));
        atomicAdd(&out[2], __popc(__ballot(1)));
        got = __shfl_xor_sync(~0u, t, 1);
    } else {
        got = __shfl_xor_sync(~0u, -t, 1);
    }
    atomicAdd(&out[1], (t + 1) * got);
}
