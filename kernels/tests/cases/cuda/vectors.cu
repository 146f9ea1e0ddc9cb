// expect: 12 16 8 32 16 7 3 90 2 1
// items: 2
// golden: cpu
__device__ int4 shared_lanes;
__constant__ double4 wide = { 1, 2, 3, 4 };
__device__ void swap(float &a, float &b) { float held = a; a = b; b = held; }
__global__ void k(int *out) {
  if (threadIdx.x) shared_lanes.x = 3; else shared_lanes.w = 4;
  __syncthreads();
  if (threadIdx.x) return;
  out[0] = sizeof(int3);
  out[1] = alignof(float4);
  out[2] = alignof(short4);
  out[3] = sizeof wide;
  out[4] = alignof(longlong4);
  out[5] = shared_lanes.x + shared_lanes.w;
  float4 v = { 1, 2, 3 };
  swap(v.x, v.z);
  out[6] = v.x + v.w;
  out[7] = make_uchar2(300, 46).x + make_uchar2(0, 46).y;
  dim3 size = blockDim, other(5);
  uint3 place = size;
  out[8] = place.x;
  out[9] = other.z;
}
