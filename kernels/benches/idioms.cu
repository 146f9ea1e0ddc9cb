// For benches/cuda.rs, in front of same_text.cu. Each kernel leans on one idiom of CUDA's that plain OpenCL C would make slower.
// `n` is a power of two, and there is a thread for each element.
#include <cooperative_groups.h>

__device__ unsigned own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// One thread in eight moves eight elements. The loads can start together only if no store can change what they read.
__global__ void restricted(float *__restrict__ in, float *__restrict__ out, int n) {
    unsigned i = own_index(), step = n / 8;
    if (i >= step) return;
    for (int part = 0; part < 8; part++) out[i + part * step] = 2 * in[i + part * step];
}

__global__ void hinted(const float *in, float *out, int n) {
    unsigned i = own_index(), step = n / 8;
    if (i >= step) return;
    for (int part = 0; part < 8; part++) __stcs(out + i + part * step, 2 * __ldg(in + i + part * step));
}

// Sums a window of an image that is 256 wide. Its side is 5 on a GPU.
__global__ void windows(const float *__restrict__ in, float *out, int n) {
    int side = n >= 1 << 20 ? 5 : 2, row = blockIdx.x / 32 * 16 + threadIdx.x / 16, column = blockIdx.x % 16 * 16 + threadIdx.x % 16;
    int weights = blockIdx.x % 4;
    float sum = 0;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) sum += in[(row + y) * 256 + column + x] * in[(weights * side + y) * side + x];
    }
    out[own_index()] = sum;
}

// Without the bound it takes more registers than let four blocks run side by side.
__global__ void __launch_bounds__(256, 4) bounded(const float *__restrict__ in, float *out, int n) {
    constexpr int COUNT = 56;
    unsigned i = own_index();
    float values[COUNT], sum = 0;
#pragma unroll
    for (int k = 0; k < COUNT; k++) values[k] = in[(i + k * 256) & (n - 1)];
#pragma unroll
    for (int k = 0; k < COUNT; k++) sum += values[k];
#pragma unroll
    for (int k = 0; k < COUNT; k++) sum = sum / 2 + values[k] * values[COUNT - 1 - k];
    out[i] = sum;
}

__global__ void permuted(const float *__restrict__ in, float *out, int n) {
    unsigned i = own_index(), low = i, high = __float_as_uint(in[i]);
#pragma unroll
    for (int round = 0; round < 32; round++) {
        low += __byte_perm(low, high, 0x4321);
        high ^= __funnelshift_l(high, low, low) + __byte_perm(high, low, 0x0765);
    }
    out[i] = high >> 24;
}

// The lanes of a warp are in different quadrants.
__global__ void waves(const float *__restrict__ in, float *out, int n) {
    unsigned i = own_index();
    double angle = 7.0 * in[i], sine, cosine;
    sincos(angle, &sine, &cosine);
    out[i] = 3 + sine * cosine + cos(3 * angle);
}

__global__ void tiles(const float *__restrict__ in, float *out, int n) {
    auto tile = cooperative_groups::tiled_partition<16>(cooperative_groups::this_thread_block());
    float value = in[own_index()];
    for (int round = 0; round < 2; round++) {
        for (int distance = 8; distance; distance /= 2) value += tile.shfl_down(value, distance);
    }
    out[own_index()] = value;
}

// Swaps the two outer axes of an array whose sizes follow from `n`.
__global__ void divided(const float *__restrict__ in, float *out, int n) {
    int i = own_index(), width = n >> 14, height = n >> 16, depth = n / (width * height);
    int x = i % width, y = i / width % height, z = i / (width * height);
    out[i] = in[(y * depth + z) * width + x];
}
