// CUB's reductions and scans. What CUB leaves undefined, such as a total in any thread but the first, is masked out.
#include <cub/cub.cuh>
#include <cuda/functional>
#include <cuda_fp16.h>

#define ROW_FILE "library/cub.h"
#include "../recording.h"
#include "operands.h"

// Maps `x` to `scale * x + shift`. Composing two is associative, and not commutative.
struct Map { unsigned scale, shift; };
struct Compose { __device__ Map operator()(const Map &a, const Map &b) const { return { a.scale * b.scale, a.shift * b.scale + b.shift }; } };
__device__ Bits bits_of(Map map) { return (Bits)map.scale << 32 | map.shift; }
__device__ Bits bits_of(cub::KeyValuePair<int, int> pair) { return (Bits)pair.key << 32 | (unsigned)pair.value; }
__device__ Bits bits_of(__half value) { return __half_as_ushort(value); }

template <class T> __device__ Bits where(bool is_defined, T value) { return is_defined ? bits_of(value) : 0; }

template <class T, class Operation> struct Running {
    T so_far;
    __device__ T operator()(T total) {
        T before = so_far;
        so_far = Operation()(so_far, total);
        return before;
    }
};

// Each of these defines a function that has a collective `c`, operands `v` and `all`, and results `r`, `s` and `t`.
#define CASE(name, Collective, instances, ...) \
    template <class T> __device__ Bits name(T v) { \
        typedef Collective Own; \
        __shared__ typename Own::TempStorage storage[instances]; \
        __syncthreads(); \
        Own c(storage[threadIdx.x * instances / INPUTS]); \
        T r = v, s = v, t = v, all[3] = { v, v, v }; \
        Bits sum = 0; \
        unsigned rank = threadIdx.x % (INPUTS / instances); \
        __VA_ARGS__ \
        return sum; \
    }
#define OF(...) __VA_ARGS__
#define FIRST(...) ADD(where(rank == 0, __VA_ARGS__)) __syncthreads();
#define EACH(...) __VA_ARGS__; ADD(mixed(mixed(bits_of(r), bits_of(s)), bits_of(t))) __syncthreads();
#define LATER(...) __VA_ARGS__; ADD(mixed(where(rank > 0, r), bits_of(t))) r = v; __syncthreads();
#define ARRAY(...) __VA_ARGS__; ADD(mixed(mixed(bits_of(all[0]), bits_of(all[2])), bits_of(t))) __syncthreads();
#define DEFINE(name, instances, Collective, ...) \
    template <class T> using name##_collective = OF Collective; \
    CASE(name, name##_collective<T>, instances, __VA_ARGS__)

DEFINE(warp_sums, 8, (cub::WarpReduce<T>), FIRST(c.Sum(v)) FIRST(c.Sum(v, 21)) FIRST(c.Reduce(v, cuda::maximum<>())))
DEFINE(warp_segments, 16, (cub::WarpReduce<T, 16>), bool flag = noise(1) % 4 == 0;
    FIRST(c.Reduce(v, Compose(), 11)) ADD(where(flag, c.HeadSegmentedReduce(v, flag, Compose()))) FIRST(c.TailSegmentedReduce(v, flag, Compose())))
DEFINE(warp_scanned_sums, 32, (cub::WarpScan<T, 8>), EACH(c.InclusiveSum(v, r, t)) EACH(c.ExclusiveSum(v, r)) EACH(r = c.Broadcast(v, 5)))
DEFINE(warp_scans, 8, (cub::WarpScan<T>), Map first = { 3, 4 };
    EACH(c.ExclusiveScan(v, r, first, Compose(), t)) LATER(c.ExclusiveScan(v, r, Compose())) EACH(c.Scan(v, r, s, first, Compose())))
DEFINE(block_sums, 1, (cub::BlockReduce<T, INPUTS>), FIRST(c.Sum(v)) FIRST(c.Sum(v, 77)) FIRST(c.Sum(all)))
DEFINE(block_extremes, 1, (cub::BlockReduce<T, INPUTS, cub::BLOCK_REDUCE_RAKING>), FIRST(c.Reduce(v, cub::ArgMax())) FIRST(c.Reduce(v, cub::ArgMin())))
DEFINE(block_maps, 1, (cub::BlockReduce<T, INPUTS>), FIRST(c.Reduce(all, Compose())))
DEFINE(block_scanned_sums, 1, (cub::BlockScan<T, INPUTS>), EACH(c.ExclusiveSum(v, r, t)) ARRAY(c.InclusiveSum(all, all)) ARRAY(c.ExclusiveSum(all, all)))
DEFINE(block_scans, 1, (cub::BlockScan<T, INPUTS, cub::BLOCK_SCAN_WARP_SCANS>), Map first = { 3, 4 };
    EACH(c.InclusiveScan(v, r, Compose(), t)) EACH(c.ExclusiveScan(v, r, first, Compose())) ARRAY(c.ExclusiveScan(all, all, first, Compose(), t)))
DEFINE(running_sums, 1, (cub::BlockScan<T, INPUTS>), Running<T, cuda::std::plus<>> prefix = { 100 };
    for (int tile = 0; tile < 3; tile++) { EACH(c.ExclusiveSum(r, r, prefix)) } FIRST(prefix.so_far))
DEFINE(running_maps, 1, (cub::BlockScan<T, INPUTS>), Running<T, Compose> prefix = { { 3, 4 } };
    for (int tile = 0; tile < 2; tile++) { ARRAY(c.InclusiveScan(all, all, Compose(), prefix)) })

__global__ void evaluate() {
    unsigned u = noise(0);
    int i = (int)u >> 12;
    float x = __uint_as_float(u & 0x80ffffff | 0x3f000000);
    Map m = { u | 1, (unsigned)noise(1) };
    int row = 0;
#include "cub.h"
}
