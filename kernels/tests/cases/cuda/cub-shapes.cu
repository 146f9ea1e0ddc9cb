// items: 40
// expect: 780 39 741 21 20 13
// A block whose last warp is short, a warp of a size that is no power of two, storage in a union, and CUDA 12's functors.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

__global__ void k(int *out) {
    typedef cub::BlockReduce<int, 40> Reduce;
    typedef cub::BlockScan<int, 40> Scan;
    __shared__ union {
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
        cub::WarpReduce<int, 7>::TempStorage warp;
    } storage;
    int rank = threadIdx.x, before, highest;
    int sum = Reduce(storage.reduce).Reduce(rank, cub::Sum());
    __syncthreads();
    int most = Reduce(storage.reduce).Reduce(rank, cub::Max());
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(rank, before);
    __syncthreads();
    Scan(storage.scan).InclusiveScan(abs(rank - 19), highest, cub::Max());
    __syncthreads();
    if (rank == 0) out[0] = sum, out[1] = most;
    if (rank == 39) out[2] = before, out[4] = highest;
    if (rank < 7) {
        cub::WarpReduce<int, 7> warp(storage.warp);
        int total = warp.Sum(rank), least = warp.Reduce(19 - rank, cub::Min());
        if (rank == 0) out[3] = total, out[5] = least;
    }
}
