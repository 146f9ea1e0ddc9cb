// `__half` and `__nv_bfloat16`. Each is a struct of 16 bits, so no device needs `cl_khr_fp16`. This file has what differs
// between them, and `half_format.h` has the rest.
//
// A `float` holds either exactly, and has more than twice their digits. So a sum, a product, a quotient or a root that is
// rounded to a `float` and then again is the same as one that is rounded once. That is not so for a fused product.
#pragma once
#include <parts/limits.h>
#include <parts/rounding.h>

struct __half;
struct __nv_bfloat16;

// Each of these has a format's operations on bits. `fits_device` tells whether the device's floats can hold all its numbers.
struct __HalfBits {
    typedef __rounding::Format<10, 5> Format;
    static constexpr bool fits_device = true;

    static float widened(unsigned short bits) {
        float x;
        if constexpr (__has_ptx) {
            asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
        } else {
            unsigned size = bits & 0x7fff, sign = (unsigned)(bits >> 15) << 31;
            unsigned finite = size < 0x400 ? __float_as_uint(size * 0x1p-24f) : (size << 13) + ((127 - 15) << 23);
            x = __uint_as_float(size > 0x7c00 ? 0x7fffffff : sign | (size == 0x7c00 ? 0x7f800000 : finite));
        }
        return x;
    }

    // PTX has an instruction for this, but NVIDIA's assembler can take a `bool` that comes to it for the bits of the result.
    static unsigned short nearest(float x) {
        unsigned size = __float_as_uint(x) & 0x7fffffff, sign = __float_as_uint(x) >> 31 << 15;
        // The last place of 0.5 is that of a subnormal half, so the sum is rounded as one.
        unsigned subnormal = __float_as_uint(__uint_as_float(size) + 0.5f) & 0x7ff;
        unsigned normal = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
        return size > 0x7f800000 ? 0x7fff : sign | (size < 0x38800000 ? subnormal : min(normal, 0x7c00u));
    }
};

struct __BFloat16Bits {
    typedef __rounding::Format<7, 8> Format;
    static constexpr bool fits_device = __has_subnormals;

    static float widened(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }

    static unsigned short nearest(float x) {
        unsigned bits = __float_as_uint(x);
        return __rounding::is_nan(x) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

template <class Own> unsigned short __fused_halves(unsigned short a, unsigned short b, unsigned short c) {
    if constexpr (__has_ptx && std::is_same_v<Own, __HalfBits>) {
        asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(a) : "h"(a), "h"(b), "h"(c));
        return a;
    } else {
        float x = Own::widened(a), y = Own::widened(b), z = Own::widened(c);
        using namespace __rounding;
        if (is_finite(x) && is_finite(y) && is_finite(z)) return fused<typename Own::Format>(x, y, z, rn);
        return Own::nearest(::fma(never_subnormal(x), never_subnormal(y), z));
    }
}

#define __H __half
#define __H2 __half2
#define __RAW __half_raw
#define __RAW2 __half2_raw
#define __OTHER __nv_bfloat16
#define __BITS __HalfBits
#define __NAME(before, after) before##half##after
#define __HAS_CONVERSIONS !defined(__CUDA_NO_HALF_CONVERSIONS__)
#define __HAS_OPERATORS !defined(__CUDA_NO_HALF_OPERATORS__)
#define __HAS_PAIR_OPERATORS !defined(__CUDA_NO_HALF2_OPERATORS__)
#include <parts/half_format.h>

#define __H __nv_bfloat16
#define __H2 __nv_bfloat162
#define __RAW __nv_bfloat16_raw
#define __RAW2 __nv_bfloat162_raw
#define __OTHER __half
#define __BITS __BFloat16Bits
#define __NAME(before, after) before##bfloat16##after
#define __HAS_CONVERSIONS !defined(__CUDA_NO_BFLOAT16_CONVERSIONS__)
#define __HAS_OPERATORS !defined(__CUDA_NO_BFLOAT16_OPERATORS__)
#define __HAS_PAIR_OPERATORS !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
#include <parts/half_format.h>

__half::__half(__nv_bfloat16 other) : __x(__HalfBits::nearest(__bfloat162float(other))) {}
__nv_bfloat16::__nv_bfloat16(__half other) : __x(__BFloat16Bits::nearest(__half2float(other))) {}
__half2 __half2half2(__half a) { return { a, a }; }
__nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return { a, a }; }

// The limits of a format that has this many bits in its fraction. Its other properties are those of `float`.
template <class T, class Raw, int fraction> struct __LimitsOfHalves : std::numeric_limits<float> {
    static constexpr int digits = fraction + 1, digits10 = fraction * 301 / 1000, max_digits10 = 2 + digits * 301 / 1000;
    static constexpr int max_exponent = 1 << (14 - fraction), min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = max_exponent * 301 / 1000, min_exponent10 = (min_exponent - 1) * 301 / 1000;

    static constexpr int __unit = 1 << fraction, __one = 0x4000 - __unit, __infinity = 0x8000 - __unit;
#define __LIMIT(name, bits) static constexpr T name() { return Raw{ bits }; }
    __LIMIT(min, __unit) __LIMIT(max, __infinity - 1) __LIMIT(lowest, 0x8000 + __infinity - 1) __LIMIT(denorm_min, 1)
    __LIMIT(epsilon, __one - fraction * __unit) __LIMIT(round_error, __one - __unit)
    __LIMIT(infinity, __infinity) __LIMIT(quiet_NaN, __infinity + __unit / 2) __LIMIT(signaling_NaN, __infinity + __unit / 4)
#undef __LIMIT
};

namespace cuda { namespace std {
template <> struct numeric_limits<__half> : __LimitsOfHalves<__half, __half_raw, 10> {};
template <> struct numeric_limits<__nv_bfloat16> : __LimitsOfHalves<__nv_bfloat16, __nv_bfloat16_raw, 7> {};
} }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
