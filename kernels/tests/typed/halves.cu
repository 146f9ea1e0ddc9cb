#include <cuda_bf16.h>

__constant__ half offsets[2];
__device__ half2 last;
__device__ nv_bfloat16 total;

__global__ void scale(half *halves, nv_bfloat16 *bfloats, half gain, half2 pair, nv_bfloat16 factor, nv_bfloat162 terms) {
    for (int i = 0; i < 2; i++) halves[i] = __hfma(halves[i], gain, offsets[i]);
    *bfloats = *bfloats * factor + terms.y;
    last = pair + pair;
    total += terms.x;
}
