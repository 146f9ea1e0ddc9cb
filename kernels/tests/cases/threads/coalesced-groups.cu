// expect: 53 1378 997354 2459560 10594220 107627 148596 42640 56557 108063
// items: 80
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

// One thread of those that are here adds for all.
__device__ int claim(int *counter) {
    cg::coalesced_group here = cg::coalesced_threads();
    int first = 0;
    if (here.thread_rank() == 0) first = atomicAdd(counter, here.size());
    return here.shfl(first, 0) + here.thread_rank();
}

__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t % 3 == 1) return;
    cg::coalesced_group here = cg::coalesced_threads();
    atomicAdd(&out[1], claim(&out[0]));
    atomicAdd(&out[2], t * (here.shfl_up(t, 2) + 3 * here.shfl_down(t, 1) + here.ballot(t % 2) % 1009));
    atomicAdd(&out[3], t * (cg::reduce(here, t, cg::plus<int>()) + cg::exclusive_scan(here, t) - 2 * cg::inclusive_scan(here, 1)));
    cg::coalesced_group four = cg::tiled_partition(here, 4);
    atomicAdd(&out[4], t * (four.size() + 10 * four.thread_rank() + 100 * four.shfl(t, 0)));
    atomicAdd(&out[5], t * (four.meta_group_rank() + 10 * four.meta_group_size()));
    cg::coalesced_group half = cg::binary_partition(here, t % 2 == 0);
    atomicAdd(&out[6], t * (half.size() + cg::reduce(half, t, cg::greater<int>())));
    atomicAdd(&out[7], t * (half.meta_group_rank() + 10 * half.meta_group_size()));
    cg::coalesced_group alike = cg::labeled_partition(here, t % 5);
    atomicAdd(&out[8], t * (alike.size() + 10 * alike.thread_rank() + alike.match_any(t % 2)));
    atomicAdd(&out[9], t * (alike.meta_group_rank() + 10 * alike.meta_group_size()));
}
