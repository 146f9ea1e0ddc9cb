// The functions of real numbers. Each has a form for `double`, one for `float`, and one that ends with `f`.
#include <__constants.h>
#define INFINITY 1e999f
#define HUGE_VALF 1e999f
#define HUGE_VAL 1e999
#define NAN __builtin_nanf("")

// Integers and mixed types are computed as `double`.
template <class R, class A, class B = A> using __if_numbers = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>, R>;

#define __OF_INTEGERS(name, Double) \
    template <class T> __if_numbers<Double, T> name(T x) { return name((double)x); } \
    namespace std { using ::name; using ::name##f; }
#define __OF_MIXES(name) \
    template <class A, class B> __if_numbers<double, A, B> name(A a, B b) { return name((double)a, (double)b); } \
    namespace std { using ::name; using ::name##f; }
#define __ONE_TO(name, Double, Float, own) \
    Double name(double) __QUOTED(own); Float name(float) __QUOTED(own); Float name##f(float) __QUOTED(own); \
    __OF_INTEGERS(name, Double)
#define __ONE(name) __ONE_TO(name, double, float, name)
#define __ONE_AS(name, Double, Float, formula) \
    Double name(double x) { return formula; } Float name(float x) { return formula; } Float name##f(float x) { return name(x); } \
    __OF_INTEGERS(name, Double)
#define __TWO(name) \
    double name(double, double) __QUOTED(name); float name(float, float) __QUOTED(name); \
    float name##f(float, float) __QUOTED(name); \
    __OF_MIXES(name)

double pow(double, int) __opencl__("pown");
__ONE(acos) __ONE(acosh) __ONE(asin) __ONE(asinh) __ONE(atan) __ONE(atanh) __ONE(cbrt) __ONE(ceil) __ONE(cosh)
__ONE(erf) __ONE(erfc) __ONE(exp) __ONE(exp10) __ONE(exp2) __ONE(expm1) __ONE(fabs) __ONE(floor)
__ONE(lgamma) __ONE(log) __ONE(log10) __ONE(log1p) __ONE(log2) __ONE(logb) __ONE(rint) __ONE(round) __ONE(rsqrt)
__ONE(sinh) __ONE(sqrt) __ONE(tan) __ONE(tanh) __ONE(trunc)
__ONE_TO(nearbyint, double, float, rint)
__ONE_TO(isnan, bool, bool, isnan) __ONE_TO(isinf, bool, bool, isinf)
__ONE_TO(isfinite, bool, bool, isfinite) __ONE_TO(signbit, bool, bool, signbit)

double __fma_rn(double, double, double) __opencl__("fma");
#include <__cuda_sines.h>
#define __OF_FLOATS(name) float name(float) __QUOTED(name); float name##f(float) __QUOTED(name); __OF_INTEGERS(name, double)
__OF_FLOATS(sin) __OF_FLOATS(cos)
#undef __OF_FLOATS
void sincos(float x, float *sine, float *cosine) { *sine = sin(x); *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { sincos(x, sine, cosine); }

__TWO(atan2) __TWO(copysign) __TWO(fdim) __TWO(fmod) __TWO(hypot) __TWO(nextafter) __TWO(pow) __TWO(remainder)

long long __nearest(float x) { return __float2ll_rn(x); }
long long __nearest(double x) { return __double2ll_rn(x); }
__ONE_AS(lrint, long, long, __nearest(x)) __ONE_AS(llrint, long long, long long, __nearest(x))
__ONE_AS(lround, long, long, round(x)) __ONE_AS(llround, long long, long long, round(x))

// Drivers differ from the GPU in the sign of a zero, or in the result for a zero or a NaN.
#define __DRIVERS(T) \
    T __drivers_sinpi(T) __opencl__("sinpi"); T __drivers_cospi(T) __opencl__("cospi"); \
    T __drivers_tgamma(T) __opencl__("tgamma"); int __drivers_ilogb(T) __opencl__("ilogb"); \
    T __drivers_fmin(T, T) __opencl__("fmin"); T __drivers_fmax(T, T) __opencl__("fmax");
__DRIVERS(float) __DRIVERS(double)
template <class T> T __signed_if_zero(T value, T sign) { return value == 0 ? copysign(value, sign) : value; }
// Oclgrind multiplies by pi first. These differences are exact, and leave an angle that is small enough for that.
template <class T> T __sine_of_half_turns(T x) {
    T angle = x - 2 * rint(x / 2);
    return __signed_if_zero(__drivers_sinpi(fabs(angle) > (T)0.5 ? copysign((T)1, angle) - angle : angle), x);
}
template <class T> T __cosine_of_half_turns(T x) {
    T angle = fabs(x - 2 * rint(x / 2));
    return angle < (T)0.25 ? __drivers_cospi(angle) : __drivers_sinpi((T)0.5 - angle);
}
__ONE_AS(sinpi, double, float, __has_ptx ? __drivers_sinpi(x) : __sine_of_half_turns(x))
__ONE_AS(cospi, double, float, __has_ptx ? __drivers_cospi(x) : __cosine_of_half_turns(x))
__ONE_AS(tgamma, double, float, __signed_if_zero(__drivers_tgamma(x), sinpi(x)))
__ONE_AS(ilogb, int, int, x == 0 || x != x ? INT_MIN : __drivers_ilogb(x))

// To the GPU, -0 is less than 0.
#define __EXTREME(T, name, sign, to_bits, from_bits) \
    T f##name(T a, T b) { \
        if constexpr (!__has_ptx) if ((to_bits(a) | to_bits(b)) << 1 == 0) return from_bits(to_bits(a) sign to_bits(b)); \
        return __drivers_f##name(a, b); \
    } \
    T name(T a, T b) { return f##name(a, b); }
#define __EXTREMES(name, sign) \
    __EXTREME(float, name, sign, __float_as_uint, __uint_as_float) \
    __EXTREME(double, name, sign, __double_as_longlong, __longlong_as_double) \
    float f##name##f(float a, float b) { return f##name(a, b); } \
    double name(float a, double b) { return f##name((double)a, b); } double name(double a, float b) { return f##name(a, (double)b); } \
    __OF_MIXES(f##name)
__EXTREMES(min, |) __EXTREMES(max, &)

// OpenCL's results through pointers cannot go to every address space, so they go to a variable first. Of a quotient,
// the GPU keeps three bits.
#define __OTHERS(T, f) \
    T fma##f(T, T, T) __opencl__("fma"); \
    T ldexp##f(T, int) __opencl__("ldexp"); \
    T scalbn##f(T, int) __opencl__("ldexp"); \
    T __frexp##f(T, int *) __opencl__("frexp"); \
    T __remquo##f(T, T, int *) __opencl__("remquo"); \
    T frexp##f(T x, int *exponent) { int own; x = __frexp##f(x, &own); *exponent = own; return x; } \
    T remquo##f(T x, T y, int *quotient) { int own; x = __remquo##f(x, y, &own); *quotient = own % 8; return x; } \
    T modf##f(T x, T *whole) { *whole = trunc(x); return copysign(isinf(x) ? 0 : x - trunc(x), x); } \
    void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x); *cosine = cospi(x); }
__OTHERS(double, ) __OTHERS(float, ) __OTHERS(float, f)
template <class A, class B, class C> __if_numbers<double, A, B> fma(A a, B b, C c) { return fma((double)a, (double)b, (double)c); }
template <class A, class B> __if_numbers<double, A, B> remquo(A a, B b, int *quotient) { return remquo((double)a, (double)b, quotient); }
template <class T> __if_numbers<double, T> ldexp(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> __if_numbers<double, T> scalbn(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> __if_numbers<double, T> frexp(T x, int *exponent) { return frexp((double)x, exponent); }

float abs(float) __opencl__("fabs");
double abs(double) __opencl__("fabs");
namespace std { using ::abs; using ::fma; using ::fmaf; using ::frexp; using ::ldexp; using ::modf; using ::remquo; using ::scalbn; }

// OpenCL promises nothing of its `native_` functions, and Intel's have 11 bits. Only NVIDIA's are known to be CUDA's.
#define __FAST(name) \
    float __native_##name(float) __QUOTED(native_##name); \
    float __##name##f(float x) { return __has_ptx ? __native_##name(x) : name(x); }
__FAST(cos) __FAST(exp) __FAST(exp10) __FAST(log) __FAST(log10) __FAST(log2) __FAST(sin) __FAST(tan)
float __native_powr(float, float) __opencl__("native_powr");
float __native_divide(float, float) __opencl__("native_divide");
float __powf(float x, float y) { return __has_ptx ? __native_powr(x, y) : exp2(y * log2(x)); }
// The GPU multiplies by the reciprocal, which is 0 unless it is a normal number.
float __fdividef(float a, float b) { return __has_ptx ? __native_divide(a, b) : fabs(b) > 0x1p126f ? a * copysign(0.0f, b) : a / b; }
float fdividef(float a, float b) { return a / b; }
float __saturatef(float x) { return __drivers_fmin(fmax(x, 0.0f), 1.0f); }
void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x); *cosine = __cosf(x); }

// These are never fused. A compiler for OpenCL only fuses within an expression, except NVIDIA's.
#define __TWO_ROUNDED(T, name, operation, bits, letter, symbol) \
    T name##_rn(T a, T b) { \
        if constexpr (__has_ptx) asm(#operation ".rn.f" #bits " %0, %1, %2;" : "=" #letter(a) : #letter(a), #letter(b)); \
        else a = a symbol b; \
        return a; \
    }
#define __ARITHMETIC(T, first, bits, letter) \
    __TWO_ROUNDED(T, first##add, add, bits, letter, +) __TWO_ROUNDED(T, first##sub, sub, bits, letter, -) \
    __TWO_ROUNDED(T, first##mul, mul, bits, letter, *) __TWO_ROUNDED(T, first##div, div, bits, letter, /) \
    T first##rcp_rn(T x) { return first##div_rn(1, x); } \
    T first##sqrt_rn(T) __opencl__("sqrt");
__ARITHMETIC(float, __f, 32, f) __ARITHMETIC(double, __d, 64, d)
float __fmaf_rn(float, float, float) __opencl__("fma");

#undef __ARITHMETIC
#undef __DRIVERS
#undef __EXTREME
#undef __EXTREMES
#undef __FAST
#undef __OF_INTEGERS
#undef __OF_MIXES
#undef __ONE
#undef __ONE_AS
#undef __ONE_TO
#undef __OTHERS
#undef __TWO
#undef __TWO_ROUNDED
