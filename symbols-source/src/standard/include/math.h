#pragma once
#include <__math.h>

typedef float float_t;
typedef double double_t;

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0
#define fpclassify(x) (sizeof(x) == sizeof(float) ? __fpclassifyf(x) : __fpclassify(x))
int __fpclassify(double), __fpclassifyf(float);

// OpenCL C has its own of these, for every type.
#if __IS_C__
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define isnan(x) (fpclassify(x) == FP_NAN)
#define isinf(x) __isinf(x)
#define isfinite(x) (fpclassify(x) > FP_INFINITE)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define signbit(x) __signbit(x)
#define isgreater(a, b) ((a) > (b))
#define isgreaterequal(a, b) ((a) >= (b))
#define isless(a, b) ((a) < (b))
#define islessequal(a, b) ((a) <= (b))
#define islessgreater(a, b) __islessgreater(a, b)
#define isunordered(a, b) __isunordered(a, b)
int __isinf(double), __signbit(double), __islessgreater(double, double), __isunordered(double, double);

#define __DECLARE_1(name) double name(double);
#define __DECLARE_2(name) double name(double, double);
__EACH_MATH_1(__DECLARE_1)
__EACH_MATH_2(__DECLARE_2)
double fma(double, double, double), frexp(double, int *), ldexp(double, int), modf(double, double *);
double remquo(double, double, int *), nan(const char *);
int ilogb(double);
#endif

#define __DECLARE_FLOAT_1(name) float name##f(float);
#define __DECLARE_FLOAT_2(name) float name##f(float, float);
__EACH_MATH_1(__DECLARE_FLOAT_1)
__EACH_MATH_2(__DECLARE_FLOAT_2)
float fmaf(float, float, float), frexpf(float, int *), ldexpf(float, int), modff(float, float *);
float remquof(float, float, int *), nanf(const char *), nearbyintf(float), scalbnf(float, int);
double nearbyint(double), scalbn(double, int);
int ilogbf(float);
long lrint(double), llrint(double), lround(double), llround(double);
long lrintf(float), llrintf(float), lroundf(float), llroundf(float);
