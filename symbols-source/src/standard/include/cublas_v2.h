// The headers of cuBLAS, cuSOLVER and cuSPARSE are for the host, but programs rely on the types that they bring along.
#pragma once
#include <cuComplex.h>
#include <cuda_bf16.h>
