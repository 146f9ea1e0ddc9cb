// Arithmetic that rounds towards zero, up or down. It is one instruction on a driver that takes PTX.
#pragma once
#include <parts/rounding.h>

#define __ONE(T, name, operation, mode, suffix, letter) \
    T name##_##mode(T a) { \
        if constexpr (__has_ptx) asm(#operation suffix " %0, %1;" : "=" letter(a) : letter(a)); \
        else a = __rounding::operation(a, __rounding::mode); \
        return a; \
    }
#define __TWO(T, name, operation, mode, suffix, letter) \
    T name##_##mode(T a, T b) { \
        if constexpr (__has_ptx) asm(#operation suffix " %0, %1, %2;" : "=" letter(a) : letter(a), letter(b)); \
        else a = __rounding::operation(a, b, __rounding::mode); \
        return a; \
    }
#define __THREE(T, name, operation, mode, suffix, letter) \
    T name##_##mode(T a, T b, T c) { \
        if constexpr (__has_ptx) asm(#operation suffix " %0, %1, %2, %3;" : "=" letter(a) : letter(a), letter(b), letter(c)); \
        else a = __rounding::operation(a, b, c, __rounding::mode); \
        return a; \
    }
#define __OF_TYPE(T, first, fused, ...) \
    __TWO(T, first##add, add, __VA_ARGS__) __TWO(T, first##sub, sub, __VA_ARGS__) __TWO(T, first##mul, mul, __VA_ARGS__) \
    __TWO(T, first##div, div, __VA_ARGS__) __ONE(T, first##rcp, rcp, __VA_ARGS__) __ONE(T, first##sqrt, sqrt, __VA_ARGS__) \
    __THREE(T, fused, fma, __VA_ARGS__)
#define __OF_MODE(mode, suffix) \
    __OF_TYPE(float, __f, __fmaf, mode, suffix ".f32", "f") __OF_TYPE(double, __d, __fma, mode, suffix ".f64", "d") \
    float __fmaf_ieee_##mode(float a, float b, float c) { return __fmaf_##mode(a, b, c); }
__OF_MODE(rz, ".rz") __OF_MODE(ru, ".rp") __OF_MODE(rd, ".rm")
float __fmaf_ieee_rn(float a, float b, float c) { return __fmaf_rn(a, b, c); }

#undef __OF_MODE
#undef __OF_TYPE
#undef __ONE
#undef __THREE
#undef __TWO
