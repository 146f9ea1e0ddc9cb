__device__ int warp_sum(int value) {
    for (int offset = 16; offset; offset /= 2) value += __shfl_xor_sync(~0u, value, offset);
    return value;
}
__device__ int neighbour(int value) {
    __shared__ int cells[64];
    cells[threadIdx.x] = value;
    __syncthreads();
    return cells[threadIdx.x ^ 1];
}
