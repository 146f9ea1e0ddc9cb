// expect: 3 30 2 6 1 4 3
// items: 4
// golden: cpu
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
__shared__ int outer[4];
template <class T> __device__ T reversed(T value, cg::thread_group group) {
  __shared__ T cells[4];
  cells[group.thread_rank()] = value;
  cg::sync(group);
  return cells[group.size() - 1 - group.thread_rank()];
}
struct Keeper { __device__ Keeper(int v) { outer[threadIdx.x] = v; } };
__device__ int both() { return reversed<int>(threadIdx.x, cg::this_thread_block()); }
__global__ void k(int *out) {
  cg::thread_block block = cg::this_thread_block();
  int a = both();
  float b = reversed(10.0f * threadIdx.x, block);
  Keeper keeper(2 * threadIdx.x);
  int odd = __syncthreads_count(threadIdx.x & 1), any = __syncthreads_or(threadIdx.x == 3);
  for (int turn = 0; turn < 1; turn++) {
    __shared__ int *target;
    __shared__ volatile int last;
    if (block.thread_rank() == 3) { target = out + 6; last = 3; }
    block.sync();
    if (!threadIdx.x) *target = last;
  }
  if (!threadIdx.x) { out[0] = a; out[1] = b; out[2] = odd; out[3] = outer[3]; out[4] = any; out[5] = cg::this_grid().size(); }
}
