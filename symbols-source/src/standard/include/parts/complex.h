// What `cuComplex.h` declares. A complex number is a vector, whose `x` is the real part.
#pragma once
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// A quotient's operands are scaled first, so that the divisor's square does not overflow.
#define __COMPLEX(T, C, f) \
    C make_##C(T real, T imaginary) { return { real, imaginary }; } \
    T cuCreal##f(C a) { return a.x; } \
    T cuCimag##f(C a) { return a.y; } \
    T cuCabs##f(C a) { return hypot(a.x, a.y); } \
    C cuConj##f(C a) { return { a.x, -a.y }; } \
    C cuCadd##f(C a, C b) { return { a.x + b.x, a.y + b.y }; } \
    C cuCsub##f(C a, C b) { return { a.x - b.x, a.y - b.y }; } \
    C cuCmul##f(C a, C b) { return { a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x }; } \
    C cuCfma##f(C a, C b, C c) { return { a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x }; } \
    C cuCdiv##f(C a, C b) { \
        T scale = 1 / (fabs(b.x) + fabs(b.y)); \
        a = { a.x * scale, a.y * scale }; \
        b = { b.x * scale, b.y * scale }; \
        C product = cuCmul##f(a, cuConj##f(b)); \
        scale = 1 / (b.x * b.x + b.y * b.y); \
        return { product.x * scale, product.y * scale }; \
    }
__COMPLEX(float, cuFloatComplex, f) __COMPLEX(double, cuDoubleComplex, )
#undef __COMPLEX

cuComplex make_cuComplex(float real, float imaginary) { return { real, imaginary }; }
cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return { a.x, a.y }; }
cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return { (float)a.x, (float)a.y }; }
