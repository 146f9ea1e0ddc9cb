// expect: 17720 13808 12244 1056 11 -9411 -379761 10490 4205752 38750 4650
// items: 45
__global__ void k(int *out) {
    int t = threadIdx.x, are_equal;
    unsigned mask = __ballot_sync(~0u, t % 7 != 0);
    if (t % 7 == 0) return;
    atomicAdd(&out[0], __match_any_sync(mask, t % 3) % 1009);
    atomicAdd(&out[1], __match_any_sync(mask, (long long)(t % 4) << 40) % 1009);
    atomicAdd(&out[2], __match_any_sync(mask, t % 2 ? 0.0f : -0.0f) % 1009);
    atomicAdd(&out[3], __match_all_sync(mask, t < 32 ? t : 5, &are_equal) % 1009);
    atomicAdd(&out[4], are_equal);
    atomicAdd(&out[5], __reduce_add_sync(mask, t - 30));
    atomicAdd(&out[6], __reduce_min_sync(mask, t - 30) + 1000 * __reduce_max_sync(mask, -t));
    atomicAdd(&out[7], __reduce_min_sync(mask, t - 30u) + __reduce_max_sync(mask, t - 30u) % 1009);
    atomicAdd(&out[8], __reduce_and_sync(mask, t) + 100 * __reduce_or_sync(mask, t) + 10000 * __reduce_xor_sync(mask, t));
    // A full mask may name lanes that have returned.
    atomicAdd(&out[9], __popc(__match_any_sync(~0u, 0)) + 100 * __reduce_min_sync(~0u, t));
    atomicAdd(&out[10], __popc(__match_all_sync(~0u, 0, &are_equal)) + 100 * are_equal);
}
