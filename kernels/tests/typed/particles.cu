#include <vector>

namespace physics {
// `Drift` and `DRIFT_GAIN` are Rust's.
__global__ void advance(float3 *positions, Drift drift, bool is_on) {
  extern __shared__ float before[];
  before[threadIdx.x] = positions[threadIdx.x].x * DRIFT_GAIN;
  __syncthreads();
  if (is_on) positions[threadIdx.x].z = before[1 - threadIdx.x] + drift.by[2];
}
}

template <int N> __global__ void fill(int *out) { *out = N; }
template __global__ void fill<7>(int *);

__global__ void dot(float *out, cudaTextureObject_t values) { *out = tex1Dfetch<float>(values, 1); }
