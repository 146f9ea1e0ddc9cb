// expect: 8259164 10698761 9570579 379958 -169600 978088 349064 709
// items: 64
template <class T> __device__ int mixed(T own) {
    int t = threadIdx.x, sum = 0;
    for (int width = 1; width <= 32; width *= 2) {
        sum = sum * 3 + (int)(__shfl_sync(~0u, own, t * 7 - 20, width) / 3);
        sum = sum * 3 + (int)(__shfl_up_sync(~0u, own, 3, width) / 3);
        sum = sum * 3 + (int)(__shfl_down_sync(~0u, own, t % 5, width) / 3);
        sum = (sum * 3 + (int)(__shfl_xor_sync(~0u, own, 11, width) / 3)) % 10007;
    }
    return sum * t;
}
__global__ void k(int *out) {
    int t = threadIdx.x;
    atomicAdd(&out[0], mixed(t - 9));
    atomicAdd(&out[1], mixed(t * 5u));
    atomicAdd(&out[2], mixed(t * 6.0f));
    atomicAdd(&out[3], mixed((signed char)(t * 9)));
    atomicAdd(&out[4], t * (int)(__shfl_xor_sync(~0u, -(long long)t << 35, 5) >> 34));
    atomicAdd(&out[5], t * (int)(__shfl_up_sync(~0u, 0x100000001ull * t, 2, 16) % 1000));
    atomicAdd(&out[6], t * (int)(__shfl_down_sync(~0u, (size_t)t << 40, 1) >> 38));
    atomicAdd(&out[7], t * __shfl_sync(~0u, t % 3 == 0, 40 + t));
}
