// Evaluates each row of `rows.h` at the same inputs, whether nvcc or the library builds it.
#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <math_constants.h>
#include <type_traits>

#define ROW_FILE "rows.h"
#include "recording.h"

// After those with special values, the next threads take one edge each, and the rest take random numbers.
const int EDGES = 40;

__device__ const double special_reals[SPECIALS - 3] = { 0.0, -0.0, 1, -1, 0.5, -2.5, 2, -3, HUGE_VAL, -HUGE_VAL };
__device__ const double real_edges[EDGES] = {
    -0.5, 1.5, 2.5, -1.5, 0.49999997, -0.99999994, 0.99999994, 1.0000001, 1.9999999, 127.5, -128.75, 255.5, 300, -300, 40000, -40000,
    70000, 8388609, 0x1p31, -0x1p31, -0x1.000002p31, 0x1.fffffep30, 3e9, 0x1p32, 0x1p63, -0x1p63, 1e19, 0x1p64, 1e30, -1e30,
    1e-30, -1e-10, 0x1p-126, -0x1.8p-130, 88, -100, -13.25, 9.5, 0x1.8p126, 1e-3,
};
__device__ const int special_ints[SPECIALS] = { 0, 1, -1, 8, 31, 32, 33, 63, 64, 0x00800000, 0x01000001, INT_MAX, INT_MIN };
__device__ const long long special_longs[SPECIALS] = {
    0, 1, -1, 31, 32, 63, 64, 0x80000000, 0x100000000, 0x100000001, 0x20000000000001, LLONG_MAX, LLONG_MIN,
};

template <class T> __device__ T real(int operand, T largest, T least) {
    int index = special(operand);
    if (index == SPECIALS - 1) return largest;
    if (index == SPECIALS - 2) return least;
    if (index == SPECIALS - 3) return __int_as_float(0x7fc00000);
    if (index >= 0) return special_reals[index];
    int edge = threadIdx.x - SPECIALS * SPECIALS;
    if (operand == 0 && edge < EDGES) return real_edges[edge];
    // Its size is from 1/16 to 16.
    return __longlong_as_double((noise(operand) & 0x807fffffffffffff) + 0x3fb0000000000000);
}

template <class T> __device__ T integer(int operand, const T *specials) {
    int index = special(operand);
    return index >= 0 ? specials[index] : (T)noise(operand) >> (noise(operand) >> 40 & 8 * sizeof(T) - 8);
}

// What atomics work on.
__device__ Bits cells[INPUTS];

template <class T> __device__ T *holding(Bits *cell, T value) {
    *(T *)cell = value;
    return (T *)cell;
}

// What an atomic has left in its cell, if it has returned what was there before.
template <class T> __device__ T after(Bits *cell, T before, T returned) { return bits_of(before) == bits_of(returned) ? *(T *)cell : 12345; }

__global__ void evaluate() {
    float x = real(0, FLT_MAX, 0x1p-149f), y = real(1, FLT_MAX, 0x1p-149f), z = real(2, FLT_MAX, 0x1p-149f), w = real(3, FLT_MAX, 0x1p-149f);
    double a = real(0, DBL_MAX, 0x1p-1074), b = real(1, DBL_MAX, 0x1p-1074), c = real(2, DBL_MAX, 0x1p-1074), d = real(3, DBL_MAX, 0x1p-1074);
    int i = integer(0, special_ints), j = integer(1, special_ints), k = integer(2, special_ints);
    long long l = integer(0, special_longs), m = integer(1, special_longs), n = integer(2, special_longs);
    unsigned u = i, v = j;
    unsigned long long p = l, q = m;
    // These take the results that come through pointers.
    float f1, f2;
    double d1, d2;
    int i1;
    __shared__ Bits shared_cells[INPUTS];
    Bits *cell = &cells[threadIdx.x], *shared_cell = &shared_cells[threadIdx.x];
    int row = 0;
#include "rows.h"
}
