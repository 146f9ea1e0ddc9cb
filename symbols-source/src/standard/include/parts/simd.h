// The functions that treat a word as two halves or four bytes, and their relatives for whole words.
#pragma once

// Lane `at` of a word whose lanes have the type `T`, and a number cut down and moved to there.
template <class T> int __lane_at(unsigned word, int at) { return (T)(word >> 8 * sizeof(T) * at); }
template <class T> unsigned __to_lane(int value, int at) { return (value & ((1u << 8 * sizeof(T)) - 1)) << 8 * sizeof(T) * at; }

template <class T> int __saturated_to(int value) {
    constexpr int least = (T)-1 < 0 ? -(1 << (8 * sizeof(T) - 1)) : 0;
    return min(max(value, least), least + (1 << 8 * sizeof(T)) - 1);
}

// `result` is that of one lane, whose operands are `a` and `b`. The lanes' results are added up, each moved by `place`.
#define __LANES(name, Lane, parameters, second, place, result) \
    unsigned name parameters { \
        typedef Lane T; \
        unsigned word = 0; \
        for (int at = 0; at < 4 / sizeof(T); at++) { \
            int a = __lane_at<T>(x, at), b = __lane_at<T>(second, at); \
            word += place(result); \
        } \
        return word; \
    }
#define __IN_ITS_LANE(result) __to_lane<T>(result, at)
#define __SIZES(name, sign, ...) __LANES(__v##name##2, sign short, __VA_ARGS__) __LANES(__v##name##4, sign char, __VA_ARGS__)
#define __ONE(name, result) __SIZES(name, signed, (unsigned x), 0, __IN_ITS_LANE, result)
#define __TWO(name, sign, result) __SIZES(name, sign, (unsigned x, unsigned y), y, __IN_ITS_LANE, result)
#define __EACH_SIGN(before, after, result) __TWO(before##s##after, signed, result) __TWO(before##u##after, unsigned, result)

__ONE(abs, abs(a)) __ONE(absss, __saturated_to<T>(abs(a))) __ONE(neg, -a) __ONE(negss, __saturated_to<T>(-a))
__TWO(add, unsigned, a + b) __TWO(sub, unsigned, a - b) __TWO(haddu, unsigned, (a + b) / 2)
__EACH_SIGN(add, s, __saturated_to<T>(a + b)) __EACH_SIGN(sub, s, __saturated_to<T>(a - b))
__EACH_SIGN(absdiff, , abs(a - b)) __EACH_SIGN(max, , max(a, b)) __EACH_SIGN(min, , min(a, b))
// A half is rounded away from zero.
__EACH_SIGN(avg, , (a + b + (a + b >= 0)) >> 1)
__SIZES(sads, signed, (unsigned x, unsigned y), y, , abs(a - b)) __SIZES(sadu, unsigned, (unsigned x, unsigned y), y, , abs(a - b))

#define __ORDER(name, symbol) __EACH_SIGN(cmp##name, , -(a symbol b)) __EACH_SIGN(set##name, , a symbol b)
#define __EQUALITY(name, symbol) __TWO(cmp##name, unsigned, -(a symbol b)) __TWO(set##name, unsigned, a symbol b)
__ORDER(ge, >=) __ORDER(gt, >) __ORDER(le, <=) __ORDER(lt, <) __EQUALITY(eq, ==) __EQUALITY(ne, !=)

// Those for dynamic programming. `_relu` turns a negative result into 0, and `__vib` also tells whether `a` was chosen.
#define __OF_WORDS(name, T, kind, symbol) \
    T __vi##name##3_##kind(T a, T b, T c) { return name(name(a, b), c); } \
    T __viadd##name##_##kind(T a, T b, T c) { return name((T)((unsigned)a + b), c); } \
    T __vib##name##_##kind(T a, T b, bool *is_first) { *is_first = a symbol b; return name(a, b); }
#define __OF_HALVES(name, sign, order) \
    unsigned __vi##name##3_##sign##16x2(unsigned a, unsigned b, unsigned c) { return __v##name##sign##2(__v##name##sign##2(a, b), c); } \
    unsigned __viadd##name##_##sign##16x2(unsigned a, unsigned b, unsigned c) { return __v##name##sign##2(__vadd2(a, b), c); } \
    unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool *is_high_first, bool *is_low_first) { \
        *is_high_first = __vset##order##sign##2(a, b) >> 16, *is_low_first = __vset##order##sign##2(a, b) & 1; \
        return __v##name##sign##2(a, b); \
    }
#define __RELU(name, T, kind, of_two, most) \
    T __vi##name##_##kind##_relu(T a, T b) { return most(of_two(a, b), 0); } \
    T __vi##name##3_##kind##_relu(T a, T b, T c) { return most(__vi##name##3_##kind(a, b, c), 0); } \
    T __viadd##name##_##kind##_relu(T a, T b, T c) { return most(__viadd##name##_##kind(a, b, c), 0); }
#define __EXTREME(name, symbol, order) \
    __OF_WORDS(name, int, s32, symbol) __OF_WORDS(name, unsigned, u32, symbol) __OF_HALVES(name, s, order) __OF_HALVES(name, u, order) \
    __RELU(name, int, s32, name, max) __RELU(name, unsigned, s16x2, __v##name##s2, __vmaxs2)
__EXTREME(max, >=, ge) __EXTREME(min, <=, le)

// Dot products, which wrap around. `__dp2a` takes two halves, and the low or the high two of four bytes.
template <class A, class B> unsigned __dot(unsigned a, unsigned b, unsigned sum) {
    for (int at = 0; at < 4 / sizeof(A); at++) sum += __lane_at<A>(a, at) * __lane_at<B>(b, at);
    return sum;
}
#define __DOTS(T, sign, Halves, Bytes) \
    T __dp4a(T a, T b, T sum) { return __dot<sign char, sign char>(a, b, sum); } \
    T __dp2a_lo(T a, T b, T sum) { return __dot<sign short, sign char>(a, b, sum); } \
    T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); } \
    T __dp4a(Bytes a, Bytes b, T sum) { return (unsigned)sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w); } \
    T __dp2a_lo(Halves a, Bytes b, T sum) { return (unsigned)sum + (a.x * b.x + a.y * b.y); } \
    T __dp2a_hi(Halves a, Bytes b, T sum) { return (unsigned)sum + (a.x * b.z + a.y * b.w); }
__DOTS(int, signed, short2, char4) __DOTS(unsigned, unsigned, ushort2, uchar4)

// The position of the `offset`th set bit from `base` on, upwards or downwards. With an offset of 0, only `base` counts.
unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    for (int step = offset > 0 ? 1 : -1; base < 32; base += step) {
        if (mask >> base & 1) offset -= step;
        if (offset == 0) return base;
    }
    return ~0u;
}

#undef __DOTS
#undef __EACH_SIGN
#undef __EQUALITY
#undef __EXTREME
#undef __IN_ITS_LANE
#undef __LANES
#undef __OF_HALVES
#undef __OF_WORDS
#undef __ONE
#undef __ORDER
#undef __RELU
#undef __SIZES
#undef __TWO
