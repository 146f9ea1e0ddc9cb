// Each of CUB's headers is this one.
#pragma once
#define CUB_VERSION 200001
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 0
#define CUB_PTX_WARP_THREADS 32
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#include <cuda_bf16.h>
#include <parts/cub.h>
