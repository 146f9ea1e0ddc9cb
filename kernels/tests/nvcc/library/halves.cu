// `__half` and `__nv_bfloat16`.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define ROW_FILE "library/halves.h"
#include "../recording.h"
#include "operands.h"

__device__ unsigned short raw(__half a) { return __half_raw(a).x; }
__device__ unsigned short raw(__nv_bfloat16 a) { return __nv_bfloat16_raw(a).x; }
__device__ unsigned raw(__half2 a) { return __half2_raw(a).y << 16 | __half2_raw(a).x; }
__device__ unsigned raw(__nv_bfloat162 a) { return __nv_bfloat162_raw(a).y << 16 | __nv_bfloat162_raw(a).x; }
template <class T> __device__ Bits four(T a, T b, T c, T d) { return (((Bits)raw(a) << 16 | raw(b)) << 16 | raw(c)) << 16 | raw(d); }
template <class T> __device__ Bits two(T a, T b) { return (Bits)raw(a) << 32 | raw(b); }
__device__ Bits all(Bits a, Bits b, Bits c, Bits d) { return a + 3 * b + 9 * c + 27 * d; }
__device__ unsigned six(bool a, bool b, bool c, bool d, bool e, bool f) { return a | b << 1 | c << 2 | d << 3 | e << 4 | f << 5; }

#define EACH_FORMAT(MACRO) MACRO(half, __half) MACRO(bfloat16, __nv_bfloat16)
#define CHECKSUMS(name, H) \
    CHECKSUM(name##_widenings, 256, H a = __ushort_as_##name(256 * threadIdx.x + turn); \
        ADD(__float_as_uint(__##name##2float(a))) ADD(raw(__float2##name(a))) ADD(__##name##2int_rn(a))) \
    CHECKSUM(name##_narrowings, 64, float x = __uint_as_float(turn % 2 ? p : (p & 0x8fffffff) + 0x32000000); \
        ADD(four(__float2##name(x), __float2##name##_rz(x), __float2##name##_ru(x), __float2##name##_rd(x)))) \
    CHECKSUM(name##_arithmetic, 64, H a = __ushort_as_##name(p), b = __ushort_as_##name(q), c = __ushort_as_##name(r); \
        ADD(four(__hadd_rn(a, b), __hmul_rn(a, b), __hfma(a, b, c), __hfma(a, b, __hneg(__hmul_rn(a, b)))))) \
    CHECKSUM(name##_quotients, 64, ADD(raw(__hdiv(__ushort_as_##name(p), __ushort_as_##name(q)))))
EACH_FORMAT(CHECKSUMS)

// Threads add to cells that share words. The sums are exact, so their order does not matter.
template <class H, class H2> __device__ Bits added(H *cells, H2 *pair) {
    __syncthreads();
    if (threadIdx.x < 4) cells[threadIdx.x] = H(0.0f);
    if (threadIdx.x == 4) *pair = H2(H(1.0f), H(-2.0f));
    __syncthreads();
    atomicAdd(&cells[threadIdx.x % 7 % 4], H(0.5f));
    if (threadIdx.x % 4 == 0) atomicAdd(pair, H2(H(2.0f), H(-1.0f)));
    __syncthreads();
    return four(cells[0], cells[1], cells[2], cells[3]) + raw(*pair);
}

template <class H> __device__ unsigned exchanged(H *cells, H before, H value) {
    __syncthreads();
    cells[threadIdx.x] = before;
    __syncthreads();
    H old = atomicAdd(&cells[threadIdx.x], value);
    __syncthreads();
    return raw(old) << 16 | raw(cells[threadIdx.x]);
}

template <class H2> __device__ Bits loaded(H2 *pairs, H2 value) {
    __stcg(&pairs[threadIdx.x], value);
    return two(__ldcs(&pairs[threadIdx.x]), __ldcg(&pairs[threadIdx.x]));
}

template <class T> __device__ T stepped(T a, T b) {
    T old = a++;
    a += b, a /= old, --a, a *= b, ++b;
    return a--, (b -= -a) = +b;
}

template <class H, class Raw> __device__ H through_volatile(H a) {
    volatile H kept;
    kept = Raw(a);
    return Raw(kept);
}

__device__ __half half_cells[INPUTS];
__device__ __half2 half_pair, half_pairs[INPUTS];
__device__ __nv_bfloat16 bfloat16_cells[INPUTS];
__device__ __nv_bfloat162 bfloat16_pair, bfloat16_pairs[INPUTS];

__global__ void evaluate() {
    __half a = __ushort_as_half(pattern<10, 5>(0)), b = __ushort_as_half(pattern<10, 5>(1)), c = __ushort_as_half(pattern<10, 5>(2));
    nv_bfloat16 e = __short_as_bfloat16(pattern<7, 8>(0)), f = __short_as_bfloat16(pattern<7, 8>(1)), g = __short_as_bfloat16(pattern<7, 8>(2));
    half2 A(a, c), B(b, a), C = make_half2(c, b);
    nv_bfloat162 E(e, g), F(f, e), G = make_bfloat162(g, f);
    float x = __uint_as_float(pattern<23, 8>(0)), y = __uint_as_float(pattern<23, 8>(1));
    long long l = (long long)noise(0) >> threadIdx.x % 64;
    __shared__ __align__(4) __half shared_half_cells[4];
    __shared__ __half2 shared_half_pair;
    __shared__ __align__(4) __nv_bfloat16 shared_bfloat16_cells[4];
    __shared__ __nv_bfloat162 shared_bfloat16_pair;
    int row = 0;
#include "halves.h"
}
