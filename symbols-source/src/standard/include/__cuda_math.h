// The functions of real numbers. Each has a form for `double`, one for `float`, and one that ends with `f`.
#include <__constants.h>
#define INFINITY 1e999f
#define HUGE_VALF 1e999f
#define HUGE_VAL 1e999
#define NAN __builtin_nanf("")
float __builtin_nanf(const char *) __opencl__("NAN");

// Integers and mixed types are computed as `double`.
template <class R, class A, class B = A> using __if_numbers = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>, R>;

#define __OF_INTEGERS(name, Double) \
    template <class T> __if_numbers<Double, T> name(T x) { return name((double)x); } \
    namespace std { using ::name; using ::name##f; }
#define __ONE_TO(name, Double, Float, own) \
    Double name(double) __QUOTED(own); Float name(float) __QUOTED(own); Float name##f(float) __QUOTED(own); \
    __OF_INTEGERS(name, Double)
#define __ONE(name) __ONE_TO(name, double, float, name)
#define __ONE_AS(name, Double, Float, formula) \
    Double name(double x) { return formula; } Float name(float x) { return formula; } Float name##f(float x) { return formula; } \
    __OF_INTEGERS(name, Double)
#define __TWO(name) \
    double name(double, double) __QUOTED(name); float name(float, float) __QUOTED(name); \
    float name##f(float, float) __QUOTED(name); \
    template <class A, class B> __if_numbers<double, A, B> name(A a, B b) { return name((double)a, (double)b); } \
    namespace std { using ::name; using ::name##f; }

float pow(float, int) __opencl__("pown");
double pow(double, int) __opencl__("pown");
__ONE(acos) __ONE(acosh) __ONE(asin) __ONE(asinh) __ONE(atan) __ONE(atanh) __ONE(cbrt) __ONE(ceil) __ONE(cos) __ONE(cosh)
__ONE(cospi) __ONE(erf) __ONE(erfc) __ONE(exp) __ONE(exp10) __ONE(exp2) __ONE(expm1) __ONE(fabs) __ONE(floor)
__ONE(lgamma) __ONE(log) __ONE(log10) __ONE(log1p) __ONE(log2) __ONE(logb) __ONE(rint) __ONE(round) __ONE(rsqrt)
__ONE(sin) __ONE(sinh) __ONE(sinpi) __ONE(sqrt) __ONE(tan) __ONE(tanh) __ONE(tgamma) __ONE(trunc)
__ONE_TO(nearbyint, double, float, rint) __ONE_AS(rcbrt, double, float, 1 / cbrt(x)) __ONE_TO(ilogb, int, int, ilogb)
__ONE_TO(lrint, long, long, convert_long_sat_rte) __ONE_TO(llrint, long long, long long, convert_long_sat_rte)
__ONE_AS(lround, long, long, lrint(round(x))) __ONE_AS(llround, long long, long long, lrint(round(x)))
__ONE_TO(isnan, bool, bool, isnan) __ONE_TO(isinf, bool, bool, isinf)
__ONE_TO(isfinite, bool, bool, isfinite) __ONE_TO(signbit, bool, bool, signbit)
__TWO(atan2) __TWO(copysign) __TWO(fdim) __TWO(fmax) __TWO(fmin) __TWO(fmod) __TWO(hypot) __TWO(nextafter) __TWO(pow)
__TWO(remainder)

// OpenCL's results through pointers cannot go to every address space, so they go to a variable first.
#define __OTHERS(T, f) \
    T fma##f(T, T, T) __opencl__("fma"); \
    T ldexp##f(T, int) __opencl__("ldexp"); \
    T scalbn##f(T, int) __opencl__("ldexp"); \
    T __frexp##f(T, int *) __opencl__("frexp"); \
    T __remquo##f(T, T, int *) __opencl__("remquo"); \
    T frexp##f(T x, int *exponent) { int own; x = __frexp##f(x, &own); *exponent = own; return x; } \
    T remquo##f(T x, T y, int *quotient) { int own; x = __remquo##f(x, y, &own); *quotient = own; return x; } \
    T modf##f(T x, T *whole) { *whole = trunc(x); return copysign(isinf(x) ? 0 : x - trunc(x), x); } \
    void sincos##f(T x, T *sine, T *cosine) { *sine = sin(x); *cosine = cos(x); } \
    void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x); *cosine = cospi(x); } \
    T rhypot##f(T x, T y) { return 1 / hypot(x, y); } \
    T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); } \
    T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); } \
    T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); } \
    T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); } \
    T normcdf##f(T x) { return erfc(-x * (T)M_SQRT1_2) / 2; }
__OTHERS(double, ) __OTHERS(float, ) __OTHERS(float, f)
template <class A, class B, class C> __if_numbers<double, A, B> fma(A a, B b, C c) { return fma((double)a, (double)b, (double)c); }
template <class T> __if_numbers<double, T> ldexp(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> __if_numbers<double, T> scalbn(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> __if_numbers<double, T> frexp(T x, int *exponent) { return frexp((double)x, exponent); }
float nanf(const char *) __opencl__("NAN");
double nan(const char *) __opencl__("NAN");

// Halley's method, from a first guess that is within a few thousandths. `rest` is 1 - |x|, which may be more precise.
template <class T> T __inverse_erf(T x, T rest) {
    if (!(rest > 0)) return rest == 0 ? copysign((T)INFINITY, x) : (T)NAN;
    T size = fabs(x), logarithm = size < (T)0.5 ? log1p(-size * size) : log(rest * (2 - rest));
    T half = (T)4.33 + logarithm / 2, y = sqrt(sqrt(half * half - logarithm / (T)0.147) - half);
    for (int step = 0; step < 4; step++) {
        T error = size < (T)0.5 ? erf(y) - size : rest - erfc(y), slope = (T)M_2_SQRTPI * exp(-y * y);
        y -= error / (slope + y * error);
    }
    return copysign(y, x);
}
#define __INVERSES(T, f) \
    T erfinv##f(T x) { return __inverse_erf(x, 1 - fabs(x)); } \
    T erfcinv##f(T x) { return __inverse_erf(1 - x, x < 1 ? x : 2 - x); } \
    T normcdfinv##f(T x) { return -(T)M_SQRT2 * erfcinv##f(2 * x); }
__INVERSES(double, ) __INVERSES(float, ) __INVERSES(float, f)

#define __EXTREMES(name) \
    float name(float, float) __QUOTED(f##name); double name(double, double) __QUOTED(f##name); \
    double name(float a, double b) { return f##name((double)a, b); } double name(double a, float b) { return f##name(a, (double)b); }
__EXTREMES(min) __EXTREMES(max)
float abs(float) __opencl__("fabs");
double abs(double) __opencl__("fabs");
namespace std { using ::abs; using ::fma; using ::fmaf; using ::frexp; using ::ldexp; using ::modf; using ::scalbn; }

#define __FAST(name) float __##name##f(float) __QUOTED(native_##name);
__FAST(cos) __FAST(exp) __FAST(exp10) __FAST(log) __FAST(log10) __FAST(log2) __FAST(sin) __FAST(tan)
float __powf(float, float) __opencl__("native_powr");
float __fdividef(float, float) __opencl__("native_divide");
float fdividef(float a, float b) { return a / b; }
float __saturatef(float x) { return fmin(fmax(x, 0.0f), 1.0f); }
float __frsqrt_rn(float) __opencl__("rsqrt");
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x); *cosine = __cosf(x); }

// These are never fused. A compiler for OpenCL only fuses within an expression, except NVIDIA's.
#define __TWO_ROUNDED(T, name, operation, bits, letter, symbol) \
    T name##_rn(T a, T b) { \
        if constexpr (__has_ptx) asm(#operation ".rn.f" #bits " %0, %1, %2;" : "=" #letter(a) : #letter(a), #letter(b)); \
        else a = a symbol b; \
        return a; \
    } \
    __DIRECTED(T, name, operation, bits, letter, rz, rz) __DIRECTED(T, name, operation, bits, letter, ru, rp) \
    __DIRECTED(T, name, operation, bits, letter, rd, rm)
#define __DIRECTED(T, name, operation, bits, letter, mode, own) \
    __needs_ptx__ T name##_##mode(T a, T b) { \
        asm(#operation "." #own ".f" #bits " %0, %1, %2;" : "=" #letter(a) : #letter(a), #letter(b)); \
        return a; \
    }
#define __ARITHMETIC(T, first, bits, letter) \
    __TWO_ROUNDED(T, first##add, add, bits, letter, +) __TWO_ROUNDED(T, first##sub, sub, bits, letter, -) \
    __TWO_ROUNDED(T, first##mul, mul, bits, letter, *) __TWO_ROUNDED(T, first##div, div, bits, letter, /) \
    T first##rcp_rn(T x) { return first##div_rn(1, x); } \
    T first##sqrt_rn(T) __opencl__("sqrt");
__ARITHMETIC(float, __f, 32, f) __ARITHMETIC(double, __d, 64, d)
float __fmaf_rn(float, float, float) __opencl__("fma");
double __fma_rn(double, double, double) __opencl__("fma");

#undef __ARITHMETIC
#undef __DIRECTED
#undef __EXTREMES
#undef __FAST
#undef __INVERSES
#undef __OF_INTEGERS
#undef __ONE
#undef __ONE_AS
#undef __ONE_TO
#undef __OTHERS
#undef __TWO
#undef __TWO_ROUNDED
