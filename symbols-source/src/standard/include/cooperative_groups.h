// The group of a block, and on NVIDIA's driver its tiles. A grid can be counted, but not synchronised.
#pragma once
namespace cooperative_groups {

struct thread_block {
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ static unsigned num_threads() { return size(); }
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_dim() { return blockDim; }
    __device__ static dim3 dim_threads() { return blockDim; }
};

// A block, or a tile of `count` threads.
struct thread_group {
    unsigned count;
    __device__ thread_group(const thread_block &) : count(0) {}
    __device__ __needs_ptx__ explicit thread_group(unsigned count) : count(count) {}
    __device__ unsigned long long size() const { return count ? count : thread_block::size(); }
    __device__ unsigned long long num_threads() const { return size(); }
    __device__ unsigned long long thread_rank() const { return count ? thread_block::thread_rank() % count : thread_block::thread_rank(); }
    __device__ void sync() const {
        if constexpr (__has_ptx) {
            if (count) return __syncwarp(0xffffffff >> (32 - count) << thread_block::thread_rank() % 32 / count * count);
        }
        __syncthreads();
    }
};

struct grid_group {
    __device__ static void sync() { static_assert(false, "synchronising a whole grid is not supported"); }
    __device__ static unsigned long long block_rank() { return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __device__ static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    __device__ static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    __device__ static unsigned long long size() { return num_blocks() * thread_block::size(); }
    __device__ static unsigned long long num_threads() { return size(); }
};

template <unsigned count, class Parent = void> struct thread_block_tile {
    __device__ static constexpr unsigned size() { return count; }
    __device__ static constexpr unsigned num_threads() { return count; }
    __device__ static unsigned thread_rank() { return thread_block::thread_rank() % count; }
    __device__ static unsigned meta_group_rank() { return thread_block::thread_rank() / count; }
    __device__ static unsigned meta_group_size() { return (thread_block::size() + count - 1) / count; }
    __device__ static unsigned __first() { return thread_block::thread_rank() % 32 / count * count; }
    __device__ static unsigned __mask() {
        static_assert(count <= 32, "a tile of more than one warp is not supported");
        return 0xffffffff >> (32 - count) << __first();
    }
    __device__ operator thread_group() const { return thread_group(count); }
    __device__ static void sync() { __syncwarp(__mask()); }
    __device__ static unsigned ballot(int predicate) { return (__ballot_sync(__mask(), predicate) & __mask()) >> __first(); }
    __device__ static int any(int predicate) { return ballot(predicate) != 0; }
    __device__ static int all(int predicate) { return ballot(!predicate) == 0; }
    template <class T> __device__ static T shfl(T value, int lane) { return __shfl_sync(__mask(), value, lane, count); }
    template <class T> __device__ static T shfl_up(T value, unsigned delta) { return __shfl_up_sync(__mask(), value, delta, count); }
    template <class T> __device__ static T shfl_down(T value, unsigned delta) { return __shfl_down_sync(__mask(), value, delta, count); }
    template <class T> __device__ static T shfl_xor(T value, unsigned lanes) { return __shfl_xor_sync(__mask(), value, lanes, count); }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
template <unsigned count> __device__ thread_block_tile<count> tiled_partition(const thread_block &) { return {}; }
__device__ __needs_ptx__ inline thread_group tiled_partition(const thread_group &, unsigned count) { return thread_group(count); }
template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }

}
