// expect: 780 39 40 780
// items: 64
// groups: 1
struct Phase { __device__ ~Phase() { __syncthreads(); } };
template <class F> __device__ int warp_fold(int value, F combine) {
    for (int offset = 16; offset; offset /= 2) value = combine(value, __shfl_xor_sync(~0u, value, offset));
    return value;
}
__device__ int count(int value) { return __syncthreads_count(value); }
__device__ int any(int value) { return __syncthreads_or(value); }
__device__ int (*votes[])(int) = { count, any };

__global__ void k(int *out) {
    __shared__ int sums[2], values[64];
    int t = threadIdx.x;
    {
        Phase phase;
        int sum = warp_fold(t < 40 ? t : 0, [](int a, int b) { return a + b; });
        if (t % 32 == 0) sums[t / 32] = sum;
    }
    if (t >= 40) return;
    auto mirrored = [&](int value) { values[t] = value; __syncthreads(); return values[39 - t]; };
    int other = mirrored(t), present = votes[out[63]](1);
    atomicAdd(&out[3], ({ __syncthreads(); other; }));
    if (t == 0) out[0] = sums[0] + sums[1], out[1] = other, out[2] = present;
}
