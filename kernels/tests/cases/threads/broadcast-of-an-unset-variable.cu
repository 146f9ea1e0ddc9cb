// expect: 192 6 6
// items: 64
// groups: 3
// Only the leader of each warp has set what all lanes pass.
#include <cooperative_groups.h>
__device__ int next_index(int *counter) {
    auto lanes = cooperative_groups::coalesced_threads();
    int first;
    if (lanes.thread_rank() == 0) first = atomicAdd(counter, lanes.size());
    return lanes.shfl(first, 0) + lanes.thread_rank();
}
__global__ void k(int *out) {
    next_index(out);
    int array[2];
    int2 pair;
    if (threadIdx.x % 32 == 0) array[1] = atomicAdd(out + 1, 1);
    if (threadIdx.x % 32 == 0) pair.y = atomicAdd(out + 2, 1);
    if (__shfl_sync(~0u, array[1], 0) + __shfl_sync(~0u, pair.y, 0) > 10) out[0] = -1000;
}
