// Each half of a warp leaves one call at once, and shuffles in the other.
// groups: 2
// items: 64
// expect: 0 0
__device__ int pick(int v, bool mine) {
    if (!mine) return 0;
    return __shfl_xor_sync(~0u, v, 16);
}
__global__ void k(int *out) {
    int t = threadIdx.x;
    int r = pick(t, t % 32 < 16) + pick(t, t % 32 >= 16);
    if (r != (t ^ 16)) atomicAdd(out, 1);
}
