// Groups of threads: a block, tiles of up to a warp, and any lanes of one. A grid can be counted, but not synchronised.
#pragma once
#include <parts/lanes.h>
namespace cooperative_groups {

struct thread_block {
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned thread_rank() { return __thread_rank(); }
    __device__ static unsigned size() { return __thread_count(); }
    __device__ static unsigned num_threads() { return size(); }
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_dim() { return blockDim; }
    __device__ static dim3 dim_threads() { return blockDim; }
};

struct grid_group {
    __device__ static void sync() { static_assert(false, "synchronising a whole grid is not supported"); }
    __device__ static unsigned long long block_rank() { return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __device__ static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    __device__ static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    __device__ static unsigned long long size() { return num_blocks() * thread_block::size(); }
    __device__ static unsigned long long num_threads() { return size(); }
};

// A group within a warp is a mask, and its ranks count the lanes of that.
__device__ inline unsigned __rank_among(unsigned mask) { return __popc(mask & ((1u << __lane()) - 1)); }

__device__ inline unsigned __lane_of_rank(unsigned mask, unsigned rank) {
    for (; rank && mask; rank--) mask &= mask - 1;
    return mask ? __ffs(mask) - 1 : __lane();
}

// Turns a bit for each lane into a bit for each rank.
__device__ inline unsigned __by_rank(unsigned mask, unsigned lanes) {
    unsigned ranks = 0;
    for (unsigned bit = 1; mask; mask &= mask - 1, bit <<= 1) ranks |= lanes & mask & -mask ? bit : 0;
    return ranks;
}

// The lanes that share a tile of `count` ranks with this one.
__device__ inline unsigned __tile_among(unsigned mask, unsigned count) {
    unsigned tile = 0;
    for (unsigned rank = 0, own = __rank_among(mask) / count, rest = mask; rest; rest &= rest - 1, rank++) {
        if (rank / count == own) tile |= rest & -rest;
    }
    return tile;
}

// What every group within a warp can do, given its `__mask`, and the conversions `__lane_of` and `__ranks_of`.
#define __WITHIN_A_WARP \
    unsigned __meta_rank, __meta_size; \
    __device__ unsigned meta_group_rank() const { return __meta_rank; } \
    __device__ unsigned meta_group_size() const { return __meta_size; } \
    __device__ void sync() const { __syncwarp(__mask()); } \
    __device__ unsigned ballot(int predicate) const { return __ranks_of(__ballot_sync(__mask(), predicate)); } \
    __device__ int any(int predicate) const { return __any_sync(__mask(), predicate); } \
    __device__ int all(int predicate) const { return __all_sync(__mask(), predicate); } \
    template <class T> __device__ unsigned match_any(T value) const { return __ranks_of(__match_any_sync(__mask(), value)); } \
    template <class T> __device__ unsigned match_all(T value, int &are_equal) const { \
        return __ranks_of(__match_all_sync(__mask(), value, &are_equal)); \
    }

struct coalesced_group {
    unsigned __lanes;
    __WITHIN_A_WARP
    __device__ unsigned __mask() const { return __lanes; }
    __device__ unsigned __lane_of(unsigned rank) const { return __lane_of_rank(__lanes, rank); }
    __device__ unsigned __ranks_of(unsigned lanes) const { return __by_rank(__lanes, lanes); }
    __device__ unsigned size() const { return __popc(__lanes); }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const { return __rank_among(__lanes); }
    template <class T> __device__ T __from(T value, unsigned rank) const {
        return __from_lane(__mask(), value, rank < size() ? __lane_of(rank) : __lane());
    }
    template <class T> __device__ T shfl(T value, unsigned rank) const { return __from(value, rank % size()); }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const { return __from(value, thread_rank() - delta); }
    template <class T> __device__ T shfl_down(T value, unsigned delta) const { return __from(value, thread_rank() + delta); }
};

// A tile is a segment of a warp, so a shuffle needs no arithmetic on lanes.
#define __SHUFFLE(name, mode) \
    template <class T> __device__ T name(T value, unsigned operand) const { \
        if constexpr (std::is_arithmetic_v<T>) return __##name##_sync(__mask(), value, operand, count); \
        else return __from_lane(__mask(), value, __source_##mode(operand, count)); \
    }

template <unsigned count, class Parent = void> struct thread_block_tile {
    __WITHIN_A_WARP
    __device__ explicit thread_block_tile(unsigned rank = __thread_rank(), unsigned threads = __thread_count())
        : __meta_rank(rank / count), __meta_size((threads + count - 1) / count) {}
    template <class Other> __device__ thread_block_tile(const thread_block_tile<count, Other> &other)
        : __meta_rank(other.__meta_rank), __meta_size(other.__meta_size) {}
    __device__ static unsigned __mask() {
        static_assert(count <= 32, "a tile of more than one warp is not supported");
        return 0xffffffff >> (32 - count) << __lane_of(0);
    }
    __device__ static unsigned __lane_of(unsigned rank) { return __lane() / count * count + rank; }
    __device__ static unsigned __ranks_of(unsigned lanes) { return (lanes & __mask()) >> __lane_of(0); }
    __device__ static constexpr unsigned size() { return count; }
    __device__ static constexpr unsigned num_threads() { return count; }
    __device__ static unsigned thread_rank() { return __thread_rank() % count; }
    __SHUFFLE(shfl, idx) __SHUFFLE(shfl_up, up) __SHUFFLE(shfl_down, down) __SHUFFLE(shfl_xor, bfly)
};
#undef __SHUFFLE
#undef __WITHIN_A_WARP

// Any of these groups. A whole block has no mask.
struct thread_group {
    unsigned __lanes;
    __device__ explicit thread_group(unsigned lanes) : __lanes(lanes) {}
    __device__ thread_group(const thread_block &) : __lanes(0) {}
    __device__ thread_group(const coalesced_group &group) : __lanes(group.__mask()) {}
    template <unsigned count, class Parent> __device__ thread_group(const thread_block_tile<count, Parent> &tile) : __lanes(tile.__mask()) {}
    __device__ unsigned long long size() const { return __lanes ? __popc(__lanes) : __thread_count(); }
    __device__ unsigned long long num_threads() const { return size(); }
    __device__ unsigned long long thread_rank() const { return __lanes ? __rank_among(__lanes) : __thread_rank(); }
    __device__ void sync() const { __sync_group(__lanes); }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline thread_block_tile<1> this_thread() { return thread_block_tile<1>(); }
__device__ inline coalesced_group coalesced_threads() { return { __activemask(), 0, 1 }; }

template <unsigned count, class Parent> __device__ thread_block_tile<count, Parent> tiled_partition(const Parent &parent) {
    static_assert(count && !(count & (count - 1)), "the size of a tile must be a power of two");
    return thread_block_tile<count, Parent>(parent.thread_rank(), parent.size());
}

__device__ inline thread_group tiled_partition(const thread_group &parent, unsigned count) {
    unsigned in_warp = min(32u, __thread_count() - (__thread_rank() - __lane()));
    return thread_group(__tile_among(parent.__lanes ? parent.__lanes : 0xffffffff >> (32 - in_warp), count));
}

__device__ inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned count) {
    return { __tile_among(parent.__lanes, count), parent.thread_rank() / count, (parent.size() + count - 1) / count };
}

template <class Group> __device__ coalesced_group binary_partition(const Group &parent, bool predicate) {
    unsigned alike = __match_any_sync(parent.__mask(), (unsigned)predicate);
    bool is_whole = alike == __ballot_sync(parent.__mask(), 1);
    return { alike, is_whole ? 0u : predicate, is_whole ? 1u : 2u };
}

// The parts are numbered by their first lanes.
template <class Group, class Label> __device__ coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned alike = __match_any_sync(parent.__mask(), label), first = alike & -alike;
    unsigned firsts = __ballot_sync(parent.__mask(), first == 1u << __lane());
    return { alike, (unsigned)__popc(firsts & (first - 1)), (unsigned)__popc(firsts) };
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &group) { return group.size(); }

#define __OPERATION(name, result) template <class T> struct name { __device__ T operator()(T a, T b) const { return result; } };
__OPERATION(plus, a + b) __OPERATION(less, b < a ? b : a) __OPERATION(greater, a < b ? b : a)
__OPERATION(bit_and, a & b) __OPERATION(bit_or, a | b) __OPERATION(bit_xor, a ^ b)
#undef __OPERATION

template <class Group, class T, class Operation> __device__ T inclusive_scan(const Group &group, T value, Operation operation) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (distance <= group.thread_rank()) value = operation(value, earlier);
    }
    return value;
}

template <class Group, class T, class Operation> __device__ T exclusive_scan(const Group &group, T value, Operation operation) {
    T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? earlier : T{};
}

template <class Group, class T> __device__ T inclusive_scan(const Group &group, T value) { return inclusive_scan(group, value, plus<T>()); }
template <class Group, class T> __device__ T exclusive_scan(const Group &group, T value) { return exclusive_scan(group, value, plus<T>()); }

template <unsigned count, class Parent, class T, class Operation>
__device__ T reduce(const thread_block_tile<count, Parent> &tile, T value, Operation operation) {
    for (unsigned ranks = count / 2; ranks; ranks /= 2) value = operation(value, tile.shfl_xor(value, ranks));
    return value;
}

template <class T, class Operation> __device__ T reduce(const coalesced_group &group, T value, Operation operation) {
    return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

}
