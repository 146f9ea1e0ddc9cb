// Resamples a picture along a line. docs/porting.md ports this file.
#include <cstdio>
#include <cuda_runtime.h>

enum Output { RAW, SQUARED };

struct __align__(16) Line {
    float2 start, step;
    float gain;
    Output output;
};

__constant__ Line line;
__device__ unsigned bright;

template <int REPEATS, class T> __global__ void sample(T *out, int count, cudaTextureObject_t picture) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float value = line.gain * tex2D<float>(picture, line.start.x + i * line.step.x, line.start.y + i * line.step.y);
    if (line.output == SQUARED) value *= value;
    if (value > 100) atomicAdd(&bright, 1);
    for (int copy = 0; copy < REPEATS; copy++) out[REPEATS * i + copy] = value;
}

void resample(float *out, int count, cudaArray_t pixels, Line chosen) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = pixels;
    cudaTextureDesc settings = {};
    settings.addressMode[0] = settings.addressMode[1] = cudaAddressModeWrap;
    settings.filterMode = cudaFilterModeLinear;
    settings.normalizedCoords = 1;
    cudaTextureObject_t picture;
    cudaCreateTextureObject(&picture, &resource, &settings, nullptr);

    cudaMemcpyToSymbol(line, &chosen, sizeof chosen);
    const int repeats = 2;
    sample<repeats><<<(count + 63) / 64, 64>>>(out, count, picture);
}
