// expect: 15360 7 77 5 3 16384
// The program's macros do not change the library, and its own definitions replace the library's.
#define __CUDA_NO_HALF_OPERATORS__
#define __CUDA_NO_HALF_CONVERSIONS__
#define bits 7
#define T )
struct __half;
#include <cuda_fp16.h>
#undef T

__device__ half operator+(const half &, const half &) { return __ushort_as_half(77); }
#if __CUDA_ARCH__ < 700
__device__ half atomicAdd(half *, half) { return __ushort_as_half(5); }
#endif
__device__ int norm(int2 v) { return v.x + v.y; }
template <class A> __device__ auto converts(A a, int) -> decltype((float)a, 0) { return 1; }
template <class A> __device__ int converts(A, long) { return 0; }

__global__ void k(int *out) {
    __half one = __float2half(1);
    int y0 = bits;
    out[0] = __half_as_ushort(one), out[1] = y0, out[2] = __half_as_ushort(one + one), out[3] = __half_as_ushort(atomicAdd(&one, one));
    out[4] = norm(make_int2(1, 2)) + 100 * converts(one, 0);
#pragma unroll 2
    for (int i = 0; i < 1; i++) out[5] = __half_as_ushort(__hadd(one, one));
}
