// expect: 4
// items: 32
// Only the lanes that take the branch call the helper, although its only argument is a constant table.
constexpr int steps[2] = {1, 2};
__device__ int calls;
__device__ int count(const int *by) { return atomicAdd(&calls, by[0]); }
__global__ void k(int *out) {
    if (threadIdx.x < 4) __shfl_sync(0xf, count(steps), 0);
    __syncthreads();
    if (threadIdx.x == 0) out[0] = calls;
}
