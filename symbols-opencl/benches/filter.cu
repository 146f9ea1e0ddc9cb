// CUDA's side of the 64-tap filter. It takes the same lines as overhead.c, and answers in the same way.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

__constant__ float taps[64];

__device__ float filtered(float x) {
    float sum = x;
#pragma unroll
    for (int tap = 0; tap < 64; tap++) sum = fmaf(taps[tap], x, sum);
    return sum;
}

__global__ void k(const float *__restrict__ in, float *__restrict__ out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    for (int pass = 0; pass < 8; pass++) x = filtered(x);
    out[i] = x;
}

int main() {
    const int GROUP = 256, FILTERS = 10;
    float *in = nullptr, *out = nullptr;
    size_t items;
    while (scanf(" filter %zu", &items) == 1) {
        float values[64], expected = 0.5f, result = 0;
        if (!in) {
            cudaMalloc(&in, items * sizeof *in);
            cudaMalloc(&out, items * sizeof *out);
            cudaMemcpy(in, std::vector<float>(items, expected).data(), items * sizeof *in, cudaMemcpyHostToDevice);
        }
        for (float &value : values) value = rand() % 256 / 65536.0f;
        cudaMemcpyToSymbol(taps, values, sizeof values);
        cudaDeviceSynchronize();
        auto start = std::chrono::steady_clock::now();
        for (int repeat = 0; repeat < FILTERS; repeat++) k<<<items / GROUP, GROUP>>>(in, out);
        cudaDeviceSynchronize();
        std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        for (int pass = 0; pass < 8; pass++) {
            float x = expected;
            for (float value : values) expected = fmaf(value, x, expected);
        }
        cudaMemcpy(&result, out + items - 1, sizeof result, cudaMemcpyDeviceToHost);
        if (result != expected) return 1;
        printf("%.0f\n", taken.count() / FILTERS);
        fflush(stdout);
    }
}
