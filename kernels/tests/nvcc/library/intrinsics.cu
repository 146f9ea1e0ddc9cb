// Directed rounding, the SIMD functions, the rarer maths functions, complex numbers, and the constants.
#include <cuComplex.h>
#include <math_constants.h>

#define ROW_FILE "library/intrinsics.h"
#include "../recording.h"
#include "operands.h"

// Any NaN is as good as another.
template <class T> __device__ Bits canonical(T value) { return value != value ? 1 : bits_of(value); }
__device__ Bits all(Bits a, Bits b, Bits c = 0, Bits d = 0) { return mixed(mixed(mixed(a, b), c), d); }

// On odd turns the operands' exponents are near each other.
#define MODES(name, ...) ADD(all(canonical(name##_rz(__VA_ARGS__)), canonical(name##_ru(__VA_ARGS__)), canonical(name##_rd(__VA_ARGS__))))
#define DIRECTED(T, first, fused, from_bits, shared) \
    CHECKSUM(T##_sums, 32, T a = from_bits(p), b = from_bits(turn % 2 ? q & ~shared | p & shared : q); MODES(first##add, a, b) MODES(first##sub, a, b)) \
    CHECKSUM(T##_products, 32, T a = from_bits(p), b = from_bits(q); MODES(first##mul, a, b) MODES(fused, a, b, turn % 2 ? -first##mul_rn(a, b) : from_bits(r))) \
    CHECKSUM(T##_quotients, 32, T a = from_bits(p), b = from_bits(q); MODES(first##div, a, b) MODES(first##rcp, a) MODES(first##sqrt, a))
DIRECTED(float, __f, __fmaf, __uint_as_float, 0x7c000000)
#ifndef WITHOUT_DOUBLES
DIRECTED(double, __d, __fma, __longlong_as_double, 0x7f00000000000000)
#endif
#undef MODES

// A word whose bytes are often at the ends of their range.
__device__ unsigned word(int operand) {
    unsigned ends = __byte_perm(0x7f800100, 0xfffe817e, noise(operand) >> 40 & 0x7777);
    return threadIdx.x < 200 ? ends : noise(operand);
}

// What an atomic returns, and what it leaves. Two threads share each word.
__device__ unsigned swapped(unsigned short *cell, unsigned short before, unsigned short expected, unsigned short value) {
    *cell = before;
    __syncthreads();
    unsigned old = atomicCAS(cell, expected, value);
    __syncthreads();
    return old << 16 | *cell;
}

__device__ float4 vectors[INPUTS];
__device__ char2 pairs[INPUTS];
__device__ unsigned short shorts[INPUTS];

__global__ void evaluate() {
    float x = __uint_as_float(pattern<23, 8>(0)), y = __uint_as_float(pattern<23, 8>(1)), z = __uint_as_float(pattern<23, 8>(2));
    float floats[3] = { x, y, z };
    // These are away from where a result overflows or cancels.
    float s = 1 + threadIdx.x / 64.0f, t = 7 + noise(1) % 64 / 64.0f;
#ifndef WITHOUT_DOUBLES
    double a = __longlong_as_double(pattern<52, 11>(0)), b = __longlong_as_double(pattern<52, 11>(1)), c = __longlong_as_double(pattern<52, 11>(2));
    double doubles[3] = { a, b, c };
#endif
    unsigned u = word(0), v = word(1), w = word(2);
    int turn = threadIdx.x;
    bool high, low;
    float4 *vector = &vectors[threadIdx.x];
    char2 *pair = &pairs[threadIdx.x];
    unsigned short *cell = &shorts[threadIdx.x];
    int row = 0;
#include "intrinsics.h"
}
