// expect: 792608 42528 3516756 892909 1368444 152832 1156960 1910210 2541432 265344 254080
// items: 96
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
struct Pair { short low; float high; char tag; };
struct Lopsided { __device__ unsigned operator()(unsigned a, unsigned b) const { return (a * 3 + b) % 1009; } };

__device__ int sum_of(cg::thread_group group, int *cells, int value) {
    int rank = group.thread_rank();
    for (int half = group.size() / 2; half > 0; half /= 2) {
        cells[rank] = value;
        group.sync();
        if (rank < half) value += cells[rank + half];
        group.sync();
    }
    return rank ? 0 : value;
}

template <unsigned size> __device__ int votes(cg::thread_block_tile<size> tile) {
    return tile.ballot(threadIdx.x % 3) + tile.any(threadIdx.x == 9) + 2 * tile.all(threadIdx.x < 20) + tile.match_any(threadIdx.x % 2);
}

__global__ void k(int *out) {
    __shared__ int cells[96];
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> eight = cg::tiled_partition<8>(warp);
    auto two = cg::tiled_partition<2>(eight);
    int t = block.thread_rank();
    atomicAdd(&out[0], t * (warp.meta_group_rank() + 10 * eight.meta_group_rank() + 100 * two.meta_group_rank()));
    atomicAdd(&out[1], warp.meta_group_size() + 10 * eight.meta_group_size() + 100 * two.meta_group_size());
    atomicAdd(&out[2], t * (eight.shfl(t, 3) + eight.shfl_up(t, 2) * 3 + eight.shfl_down(t, 5) * 7 + two.shfl_xor(t, 1)));
    Pair pair = warp.shfl_down(Pair{ (short)t, t * 2.0f, (char)(t % 5) }, 1);
    atomicAdd(&out[3], t * (pair.low + (int)pair.high + pair.tag));
    atomicAdd(&out[4], t * votes(eight));
    atomicAdd(&out[5], cg::reduce(warp, t, cg::plus<int>()) + cg::reduce(eight, t * 0.5f, cg::greater<float>()) + cg::reduce(two, t, cg::less<int>()));
    atomicAdd(&out[6], t * (cg::inclusive_scan(eight, t) - cg::exclusive_scan(warp, t, cg::bit_xor<int>())));
    atomicAdd(&out[7], t * cg::inclusive_scan(eight, (unsigned)t, Lopsided()));
    atomicAdd(&out[8], t * cg::reduce(eight, (unsigned)t, Lopsided()));
    if (t >= 32) atomicAdd(&out[9], t * sum_of(eight, cells + t / 8 * 8, t));
    block.sync();
    atomicAdd(&out[10], t * sum_of(cg::tiled_partition(block, 16), cells + t / 16 * 16, t));
}
