// The functions of real numbers that few programs call.
#pragma once

// `exp(x * x) * erfc(x)`. For most positive numbers it is Laplace's continued fraction, whose error after `n` terms is
// about `exp(-2 * x * sqrt(2 * n))`.
template <class T> T __scaled_erfc(T x) {
    T square = x * x;
    if (x > (T)0.6) {
        T divisor = x;
        for (int n = 16 + (int)((sizeof(T) == 4 ? 44 : 200) / square); n > 0; n--) divisor = x + (T)n / 2 / divisor;
        return (T)(M_2_SQRTPI / 2) / divisor;
    }
    // The exponential is so steep that the rounding of the square shows.
    T rough = exp(square) * erfc(x);
    return isinf(rough) ? rough : fma(rough, fma(x, x, -square), rough);
}

// The length of a vector, or its reciprocal. The parts are scaled first, so that no square overflows.
template <bool is_reciprocal, class T> T __length_of(int count, const T *parts) {
    T largest = 0, sum = 0;
    for (int at = 0; at < count; at++) largest = fmax(largest, fabs(parts[at]));
    if (isinf(largest)) return is_reciprocal ? 0 : largest;
    int exponent = largest == 0 ? 0 : ilogb(largest);
    for (int at = 0; at < count; at++) sum = fma(ldexp(parts[at], -exponent), ldexp(parts[at], -exponent), sum);
    return is_reciprocal ? ldexp(1 / sqrt(sum), -exponent) : ldexp(sqrt(sum), exponent);
}

#define __OVERLOADED(T, f) \
    T erfcx##f(T x) { return __scaled_erfc(x); } \
    T scalbln##f(T x, long exponent) { return ldexp(x, (int)min(max(exponent, -9999l), 9999l)); }
__OVERLOADED(double, ) __OVERLOADED(float, ) __OVERLOADED(float, f)
namespace std { using ::scalbln; using ::scalblnf; }

#define __OTHERS(T, f) \
    T norm##f(int count, const T *parts) { return __length_of<false>(count, parts); } \
    T rnorm##f(int count, const T *parts) { return __length_of<true>(count, parts); } \
    int __finite##f(T x) { return isfinite(x); } \
    int __isinf##f(T x) { return isinf(x); } \
    int __isnan##f(T x) { return isnan(x); } \
    int __signbit##f(T x) { return signbit(x); }
__OTHERS(double, ) __OTHERS(float, f)
#undef __OTHERS
#undef __OVERLOADED

double fdivide(double a, double b) { return a / b; }
float __tanhf(float) __opencl__("tanh");
