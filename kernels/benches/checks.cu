// Kernels that use symbols, for benches/checks.rs. They take the same arguments as those of same_text.cu.
__constant__ float taps[17] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1 };
__device__ float curve[64] = { 1, 2, 3, 4 };

__device__ float convolved(const float *line, int at, int length) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < 17; tap++) sum += taps[tap] * line[min(max(at + tap - 8, 0), length - 1)];
    return sum;
}

__global__ void convolve(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = convolved(in, i, n);
}

__global__ void look_up(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned hash = i * 2654435761u;
    float sum = in[i];
    for (int look = 0; look < 32; look++) {
        hash = hash * 1664525u + 1013904223u;
        sum += curve[hash >> 26];
    }
    out[i] = sum;
}

__device__ float *chosen = curve;

__global__ void follow(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + chosen[i % 64];
}
