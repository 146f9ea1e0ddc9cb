// Pairs that compute the same in blocks of 256. The first of each needs no lock-step, and the second does.
__global__ void guarded_tile(const float *in, float *out, int n) {
    __shared__ float tile[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (i < n) tile[t] = in[i];
    __syncthreads();
    if (i < n) out[i] = tile[t] + tile[t ^ 1];
}

__global__ void returning_tile(const float *in, float *out, int n) {
    __shared__ float tile[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    if (i >= n) return;
    tile[t] = in[i];
    __syncthreads();
    out[i] = tile[t] + tile[t ^ 1];
}

__global__ void tree_sum(const float *in, float *out, int n) {
    __shared__ float sums[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? in[i] : 0;
    for (int half = 128; half; half /= 2) {
        __syncthreads();
        if (t < half) sums[t] += sums[t + half];
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}

__device__ float warp_sum(float value) {
    for (int offset = 16; offset; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
    return value;
}

__global__ void shuffle_sum(const float *in, float *out, int n) {
    __shared__ float sums[8];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    float sum = warp_sum(i < n ? in[i] : 0);
    if (t % 32 == 0) sums[t / 32] = sum;
    __syncthreads();
    if (t < 32) {
        sum = warp_sum(t < 8 ? sums[t] : 0);
        if (t == 0) out[blockIdx.x] = sum;
    }
}

// This one computes what `tree_sum` does. The threads that have no more to add leave the loop, and go on to a write.
__global__ void leaving_sum(const float *in, float *out, int n) {
    __shared__ float sums[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? in[i] : 0;
    for (int half = 128; t < half; half /= 2) {
        __syncthreads();
        sums[t] += sums[t + half];
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}
