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
// Only the function that is chosen is linked, so a `float` needs no doubles.
#define __BY_TYPE(x, name, arguments) __builtin_choose_expr(sizeof(x) <= sizeof(float), name##f arguments, name arguments)
#define fpclassify(x) __BY_TYPE(x, __fpclassify, (x))
int __fpclassify(double), __fpclassifyf(float);

// OpenCL C has its own of these, for every type.
#if __IS_C__
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#include <__constants.h>

#define isnan(x) (fpclassify(x) == FP_NAN)
#define isinf(x) __BY_TYPE(x, __isinf, (x))
#define isfinite(x) (fpclassify(x) > FP_INFINITE)
#define isnormal(x) (fpclassify(x) == FP_NORMAL)
#define signbit(x) __BY_TYPE(x, __signbit, (x))
#define isgreater(a, b) ((a) > (b))
#define isgreaterequal(a, b) ((a) >= (b))
#define isless(a, b) ((a) < (b))
#define islessequal(a, b) ((a) <= (b))
#define islessgreater(a, b) __BY_TYPE((a) + (b), __islessgreater, (a, b))
#define isunordered(a, b) __BY_TYPE((a) + (b), __isunordered, (a, b))
int __isinf(double), __signbit(double), __islessgreater(double, double), __isunordered(double, double);
int __isinff(float), __signbitf(float), __islessgreaterf(float, float), __isunorderedf(float, float);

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
double nearbyint(double), scalbn(double, int), scalbln(double, long);
float scalblnf(float, long);
int ilogbf(float);
long lrint(double), llrint(double), lround(double), llround(double);
long lrintf(float), llrintf(float), lroundf(float), llroundf(float);
