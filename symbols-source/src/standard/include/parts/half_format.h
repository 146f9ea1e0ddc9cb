// A format of 16 bits and its pair. `halves.h` includes this once for each format, with these macros:
//
//   __H, __H2, __RAW, __RAW2   Its types.
//   __OTHER                    The type of the other format.
//   __BITS                     The struct that has its operations on bits.
//   __NAME(before, after)      A name with `half` or `bfloat16` in the middle.
//   __HAS_CONVERSIONS, __HAS_OPERATORS, __HAS_PAIR_OPERATORS   Whether the program has left those on.

struct __RAW { unsigned short x; };
struct __align__(4) __RAW2 { unsigned short x, y; };

float __NAME(__, 2float)(__H);
__H __NAME(__double2, )(double);

// Those of each integer type. `__INTEGER` takes the word for it in functions' names, and the type.
#define __INTEGERS \
    __INTEGER(short, short) __INTEGER(ushort, unsigned short) __INTEGER(int, int) __INTEGER(uint, unsigned) \
    __INTEGER(ll, long long) __INTEGER(ull, unsigned long long)
#define __INTEGER(name, T) __H __NAME(__##name##2, _rn)(T); T __NAME(__, 2##name##_rz)(__H);
__INTEGERS
#undef __INTEGER
signed char __NAME(__, 2char_rz)(__H);
unsigned char __NAME(__, 2uchar_rz)(__H);

struct __H {
    unsigned short __x;
    __H() = default;
    constexpr __H(__RAW raw) : __x(raw.x) {}
    explicit __H(__OTHER other);
    operator __RAW() const { return { __x }; }
    operator __RAW() const volatile { return { __x }; }
    void operator=(__RAW raw) volatile { __x = raw.x; }
    __H &operator=(__RAW raw) { __x = raw.x; return *this; }
#if __HAS_CONVERSIONS
    __H(float x) : __x(__BITS::nearest(x)) {}
    __H(double x) : __x(__NAME(__double2, )(x).__x) {}
    operator float() const { return __BITS::widened(__x); }
    operator bool() const { return __x & 0x7fff; }
    operator char() const { return __NAME(__, 2char_rz)(*this); }
    operator signed char() const { return __NAME(__, 2char_rz)(*this); }
    operator unsigned char() const { return __NAME(__, 2uchar_rz)(*this); }
#define __INTEGER(name, T) \
    __H(T x) : __x(__NAME(__##name##2, _rn)(x).__x) {} \
    operator T() const { return __NAME(__, 2##name##_rz)(*this); }
    __INTEGERS __INTEGER(ll, long) __INTEGER(ull, unsigned long)
#undef __INTEGER
#endif
};

struct __align__(4) __H2 {
    typedef void __not_trivially_copyable;
    __H x, y;
    __H2() = default;
    constexpr __H2(__H x, __H y) : x(x), y(y) {}
    constexpr __H2(__RAW2 raw) : x(__RAW{ raw.x }), y(__RAW{ raw.y }) {}
    operator __RAW2() const { return { x.__x, y.__x }; }
};

// Bits and lanes.
#define __OF_BITS __NAME(__ushort_as_, )
#define __WIDE __NAME(__, 2float)
#define __NARROW __NAME(__float2, )
__H __OF_BITS(unsigned short bits) { return __RAW{ bits }; }
__H __NAME(__short_as_, )(short bits) { return __OF_BITS(bits); }
unsigned short __NAME(__, _as_ushort)(__H a) { return a.__x; }
short __NAME(__, _as_short)(__H a) { return a.__x; }
unsigned __word_of(__H2 a) { return (unsigned)a.y.__x << 16 | a.x.__x; }
__H2 __NAME(__word_as_, 2)(unsigned word) { return { __OF_BITS(word), __OF_BITS(word >> 16) }; }
__H2 __NAME(make_, 2)(__H x, __H y) { return { x, y }; }
__H2 __NAME(__halves2, 2)(__H x, __H y) { return { x, y }; }
__H __NAME(__low2, )(__H2 a) { return a.x; }
__H __NAME(__high2, )(__H2 a) { return a.y; }
__H2 __NAME(__low2, 2)(__H2 a) { return { a.x, a.x }; }
__H2 __NAME(__high2, 2)(__H2 a) { return { a.y, a.y }; }
__H2 __NAME(__lows2, 2)(__H2 a, __H2 b) { return { a.x, b.x }; }
__H2 __NAME(__highs2, 2)(__H2 a, __H2 b) { return { a.y, b.y }; }
__H2 __lowhigh2highlow(__H2 a) { return { a.y, a.x }; }

// Conversions.
float __WIDE(__H a) { return __BITS::widened(a.__x); }
float __low2float(__H2 a) { return __WIDE(a.x); }
float __high2float(__H2 a) { return __WIDE(a.y); }
float2 __NAME(__, 22float2)(__H2 a) { return { __WIDE(a.x), __WIDE(a.y) }; }
__H __NARROW(float x) { return __OF_BITS(__BITS::nearest(x)); }
__H __NAME(__float2, _rn)(float x) { return __NARROW(x); }
__H __NAME(__double2, )(double x) { return __OF_BITS(__rounding::converted<__BITS::Format>(x, __rounding::rn)); }
__H2 __NAME(__floats2, 2_rn)(float x, float y) { return { __NARROW(x), __NARROW(y) }; }
__H2 __NAME(__float2, 2_rn)(float x) { return { __NARROW(x), __NARROW(x) }; }
__H2 __NAME(__float22, 2_rn)(float2 a) { return { __NARROW(a.x), __NARROW(a.y) }; }
signed char __NAME(__, 2char_rz)(__H a) { return min(max(__float2int_rz(__WIDE(a)), SCHAR_MIN), SCHAR_MAX); }
unsigned char __NAME(__, 2uchar_rz)(__H a) { return min(__float2uint_rz(__WIDE(a)), UCHAR_MAX); }

#define __DIRECTED(mode) \
    __H __NAME(__float2, _##mode)(float x) { return __OF_BITS(__rounding::converted<__BITS::Format>(x, __rounding::mode)); }
__DIRECTED(rz) __DIRECTED(ru) __DIRECTED(rd)
#define __BOTH_WAYS(name, T, mode, whole) \
    T __NAME(__, 2##name##_##mode)(__H a) { float x = __rounding::never_subnormal(__WIDE(a)); return whole; } \
    __H __NAME(__##name##2, _##mode)(T x) { \
        unsigned long long size = x < 0 ? -(unsigned long long)x : x; \
        return __OF_BITS(__rounding::rounded<__BITS::Format>(x < 0, size, 0, __rounding::mode)); \
    }
#define __OF_MODE(mode) \
    __BOTH_WAYS(short, short, mode, min(max(__float2int_##mode(x), SHRT_MIN), SHRT_MAX)) \
    __BOTH_WAYS(ushort, unsigned short, mode, min(__float2uint_##mode(x), USHRT_MAX)) \
    __BOTH_WAYS(int, int, mode, __float2int_##mode(x)) __BOTH_WAYS(uint, unsigned, mode, __float2uint_##mode(x)) \
    __BOTH_WAYS(ll, long long, mode, __float2ll_##mode(x)) __BOTH_WAYS(ull, unsigned long long, mode, __float2ull_##mode(x))
__OF_MODE(rn) __OF_MODE(rz) __OF_MODE(ru) __OF_MODE(rd)

// Comparisons. Those that end with `u` hold if an operand is a NaN.
bool __hisnan(__H a) { return (a.__x & 0x7fff) > __BITS::Format::infinity; }
int __hisinf(__H a) { return (a.__x & 0x7fff) != __BITS::Format::infinity ? 0 : a.__x >> 15 ? -1 : 1; }
__H2 __hisnan2(__H2 a) { return { __NARROW(__hisnan(a.x)), __NARROW(__hisnan(a.y)) }; }

// An integer that is in the order of the numbers, with -0 below 0.
int __rank_of(__H a) { return a.__x >> 15 ? ~(a.__x & 0x7fff) : a.__x; }

#define __TEST(name, holds) \
    bool __h##name(__H a, __H b) { return holds; } \
    bool __hb##name##2(__H2 a, __H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    __H2 __h##name##2(__H2 a, __H2 b) { return { __NARROW(__h##name(a.x, b.x)), __NARROW(__h##name(a.y, b.y)) }; } \
    unsigned __h##name##2_mask(__H2 a, __H2 b) { return (__h##name(a.x, b.x) ? 0xffff : 0) | (__h##name(a.y, b.y) ? 0xffff0000 : 0); }
#define __TESTS(name, symbol) \
    __TEST(name, !__hisnan(a) && !__hisnan(b) && __rank_of(a) + (a.__x >> 15) symbol __rank_of(b) + (b.__x >> 15)) \
    __TEST(name##u, __hisnan(a) || __hisnan(b) || __h##name(a, b))
__TESTS(eq, ==) __TESTS(ne, !=) __TESTS(lt, <) __TESTS(le, <=) __TESTS(gt, >) __TESTS(ge, >=)

// Arithmetic. Each macro defines a function and its form for pairs.
#define __ONE(name, pair, result) \
    __H name(__H a) { return result; } \
    __H2 pair(__H2 a) { return { name(a.x), name(a.y) }; }
#define __TWO(name, suffix, result) \
    __H name##suffix(__H a, __H b) { return result; } \
    __H2 name##2##suffix(__H2 a, __H2 b) { return { name##suffix(a.x, b.x), name##suffix(a.y, b.y) }; }
#define __THREE(name, suffix, result) \
    __H name##suffix(__H a, __H b, __H c) { return result; } \
    __H2 name##2##suffix(__H2 a, __H2 b, __H2 c) { return { name##suffix(a.x, b.x, c.x), name##suffix(a.y, b.y, c.y) }; }

#define __EXTREME(name, symbol) \
    __TWO(name, , __hisnan(a) ? (__hisnan(b) ? __OF_BITS(0x7fff) : b) : __hisnan(b) || __rank_of(a) symbol __rank_of(b) ? a : b) \
    __TWO(name, _nan, __hisnan(a) || __hisnan(b) ? __OF_BITS(0x7fff) : name(a, b))
__EXTREME(__hmin, <) __EXTREME(__hmax, >)

__H __saturated(__H a) { return __hmin(__hmax(a, __OF_BITS(0)), __NARROW(1)); }

#define __ROUNDED(name, symbol) \
    unsigned short __NAME(__, _##name)(unsigned short a, unsigned short b) { \
        float x = __BITS::widened(a), y = __BITS::widened(b); \
        if constexpr (__BITS::fits_device) return __BITS::nearest(x symbol y); \
        else return __BITS::nearest(__rounding::name(x, y, __rounding::rn)); \
    }
__ROUNDED(add, +) __ROUNDED(sub, -) __ROUNDED(mul, *) __ROUNDED(div, /)
#define __ARITHMETIC(name) \
    __TWO(__h##name, , __OF_BITS(__NAME(__, _##name)(a.__x, b.__x))) \
    __TWO(__h##name, _rn, __h##name(a, b)) __TWO(__h##name, _sat, __saturated(__h##name(a, b)))
__ARITHMETIC(add) __ARITHMETIC(sub) __ARITHMETIC(mul)
__H __hdiv(__H a, __H b) { return __OF_BITS(__NAME(__, _div)(a.__x, b.__x)); }
__H2 __h2div(__H2 a, __H2 b) { return { __hdiv(a.x, b.x), __hdiv(a.y, b.y) }; }
__THREE(__hfma, , __OF_BITS(__fused_halves<__BITS>(a.__x, b.__x, c.__x)))
__THREE(__hfma, _sat, __saturated(__hfma(a, b, c)))
__THREE(__hfma, _relu, __hmax_nan(__hfma(a, b, c), __OF_BITS(0)))
__ONE(__hneg, __hneg2, __OF_BITS(__hisnan(a) ? 0x7fff : a.__x ^ 0x8000))
__ONE(__habs, __habs2, __OF_BITS(__hisnan(a) ? 0x7fff : a.__x & 0x7fff))

// `a * b + c`, where each pair is a complex number.
__H2 __hcmadd(__H2 a, __H2 b, __H2 c) {
    return { __hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)) };
}

#define __MATH(name) __ONE(h##name, h2##name, __NARROW(name(__WIDE(a))))
__MATH(cos) __MATH(exp) __MATH(exp10) __MATH(exp2) __MATH(log) __MATH(log10) __MATH(log2)
__MATH(rint) __MATH(rsqrt) __MATH(sin) __MATH(sqrt) __MATH(tanh) __MATH(trunc)
#define __WHOLE(name) __ONE(h##name, h2##name, __NARROW(name(__rounding::never_subnormal(__WIDE(a)))))
__WHOLE(ceil) __WHOLE(floor)
__ONE(hrcp, h2rcp, __hdiv(__NARROW(1), a))
__ONE(htanh_approx, h2tanh_approx, htanh(a))

#define __OPERATOR(T, symbol, name) \
    T operator symbol(T a, T b) { return name(a, b); } \
    T &operator symbol##=(T &a, T b) { return a = name(a, b); }
#define __STEP(T, symbol, name, one) \
    T &operator symbol(T &a) { return a = name(a, one); } \
    T operator symbol(T &a, int) { T old = a; a = name(a, one); return old; }
#define __COMPARISON(T, symbol, name) bool operator symbol(T a, T b) { return name(a, b); }
#define __OPERATORS(T, two, all, divide, one) \
    __OPERATOR(T, +, __hadd##two) __OPERATOR(T, -, __hsub##two) __OPERATOR(T, *, __hmul##two) __OPERATOR(T, /, divide) \
    __STEP(T, ++, __hadd##two, one) __STEP(T, --, __hsub##two, one) \
    T operator+(T a) { return a; } \
    T operator-(T a) { return __hneg##two(a); } \
    __COMPARISON(T, ==, all##eq##two) __COMPARISON(T, !=, all##neu##two) __COMPARISON(T, <, all##lt##two) \
    __COMPARISON(T, <=, all##le##two) __COMPARISON(T, >, all##gt##two) __COMPARISON(T, >=, all##ge##two)
#if __HAS_OPERATORS
__OPERATORS(__H, , __h, __hdiv, __NARROW(1))
#endif
#if __HAS_PAIR_OPERATORS
__OPERATORS(__H2, 2, __hb, __h2div, __NAME(__float2, 2_rn)(1))
#endif

#define __SHUFFLE(name, Lane) \
    __H name(unsigned mask, __H a, Lane lane, int width = 32) { return __OF_BITS(name(mask, (unsigned)a.__x, lane, width)); } \
    __H2 name(unsigned mask, __H2 a, Lane lane, int width = 32) { return __NAME(__word_as_, 2)(name(mask, __word_of(a), lane, width)); }
__SHUFFLE(__shfl_sync, int) __SHUFFLE(__shfl_up_sync, unsigned) __SHUFFLE(__shfl_down_sync, unsigned) __SHUFFLE(__shfl_xor_sync, int)

// Each tries until no other thread has come between.
__H atomicAdd(__H *place, __H a) {
    for (unsigned short seen = 0;;) {
        unsigned short found = atomicCAS((unsigned short *)place, seen, __NAME(__, _add)(seen, a.__x));
        if (found == seen) return __OF_BITS(seen);
        seen = found;
    }
}

__H2 atomicAdd(__H2 *place, __H2 a) {
    for (unsigned seen = 0, term = __word_of(a);;) {
        unsigned low = __NAME(__, _add)(seen, term), high = __NAME(__, _add)(seen >> 16, term >> 16);
        unsigned found = atomicCAS((unsigned *)place, seen, high << 16 | low);
        if (found == seen) return __NAME(__word_as_, 2)(seen);
        seen = found;
    }
}

#undef __ARITHMETIC
#undef __BITS
#undef __BOTH_WAYS
#undef __COMPARISON
#undef __DIRECTED
#undef __EXTREME
#undef __H
#undef __H2
#undef __HAS_CONVERSIONS
#undef __HAS_OPERATORS
#undef __HAS_PAIR_OPERATORS
#undef __INTEGERS
#undef __MATH
#undef __NAME
#undef __NARROW
#undef __OF_BITS
#undef __OF_MODE
#undef __ONE
#undef __OPERATOR
#undef __OPERATORS
#undef __OTHER
#undef __RAW
#undef __RAW2
#undef __ROUNDED
#undef __SHUFFLE
#undef __STEP
#undef __TEST
#undef __TESTS
#undef __THREE
#undef __TWO
#undef __WHOLE
#undef __WIDE
