// device: nvidia
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
    return value;
}
__global__ void k(float *out, int n) {
    if (threadIdx.x >= n) return;
    __syncthreads();
    float sum = warp_sum(out[threadIdx.x]);
    if (__ballot_sync(~0u, sum > 0)) atomicAdd(out, sum);
}
