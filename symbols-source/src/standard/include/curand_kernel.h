#pragma once
#define CURAND_KERNEL_H_
#define CURAND_2POW32_INV 0x1p-32f
#define CURAND_2POW32_INV_DOUBLE 0x1p-32
#define CURAND_2POW53_INV_DOUBLE 0x1p-53
#include <parts/curand.h>
