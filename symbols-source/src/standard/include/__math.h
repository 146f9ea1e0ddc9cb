#pragma once
// The functions that OpenCL C has under the same names, by their number of arguments.
#define __EACH_MATH_1(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp10) \
    X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(rint) X(round) X(sin) \
    X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define __EACH_MATH_2(X) \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
