// expect: 255 15790320 10526880 416 9318 -18680
// items: 40
// nvcc has these only for older GPUs.
#if __CUDA_ARCH__ >= 700
#define __ballot(vote) __ballot_sync(__activemask(), vote)
#define __any(vote) __any_sync(__activemask(), vote)
#define __all(vote) __all_sync(__activemask(), vote)
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#endif
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t == 35) out[0] = 1;
    unsigned present = __activemask();
    if (t == 35) out[0] = present;
    if (t % 8 >= 4) return;
    present = __activemask();
    unsigned votes = __ballot(t % 2);
    if (t == 0) out[1] = present >> 4, out[2] = votes >> 4;
    atomicAdd(&out[3], 100 * __any(t == 33) + __all(t < 32));
    atomicAdd(&out[4], t * (__shfl(t, 2) + __shfl_xor(t * 0.5f, 2, 4)));
    atomicAdd(&out[5], t * (__shfl_up(t, 1, 4) - 3 * __shfl_down(t, 2, 4)));
}
