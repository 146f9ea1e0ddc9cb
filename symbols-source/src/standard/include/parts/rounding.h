// Arithmetic that is rounded once, in any direction, to any binary format. It uses only integers, so it depends neither
// on the device's subnormal numbers nor on what the options let the compiler rearrange.
//
// Each operation finds more digits than the format has, and sets the lowest if any that it has dropped was not zero.
// That is all that rounding needs to know of them.
#pragma once
namespace __rounding {

typedef unsigned long long Bits;

// These are named as the functions' suffixes are: to nearest, towards zero, up and down.
enum Mode { rn, rz, ru, rd };

template <int fraction, int exponent> struct Format {
    static constexpr int fraction_bits = fraction, sign_bit = fraction + exponent, bias = (1 << (exponent - 1)) - 1;
    static constexpr Bits infinity = ((1ull << exponent) - 1) << fraction;
};
template <class T> using FormatOf = Format<sizeof(T) == 4 ? 23 : 52, sizeof(T) == 4 ? 8 : 11>;

Bits bits_of(float x) { return __float_as_uint(x); }
Bits bits_of(double x) { return __double_as_longlong(x); }

template <class T> T from_bits(Bits bits) {
    if constexpr (sizeof(T) == 4) return __uint_as_float(bits);
    else return __longlong_as_double(bits);
}

template <class T> Bits magnitude_of(T x) { return bits_of(x) & ~(1ull << FormatOf<T>::sign_bit); }
template <class T> bool is_finite(T x) { return magnitude_of(x) < FormatOf<T>::infinity; }
template <class T> bool is_nan(T x) { return magnitude_of(x) > FormatOf<T>::infinity; }
template <class T> bool is_negative(T x) { return bits_of(x) >> FormatOf<T>::sign_bit; }

// A finite number's size is `digits_of(x) * 2^exponent_of(x)`. Unless it is zero, its top digit is bit 62.
template <class T> Bits significand_of(T x) {
    constexpr Bits one = 1ull << FormatOf<T>::fraction_bits;
    return magnitude_of(x) < one ? magnitude_of(x) : magnitude_of(x) % one + one;
}

template <class T> Bits digits_of(T x) { return significand_of(x) << ((__clzll(significand_of(x)) - 1) & 63); }

// That of zero is below all others.
template <class T> int exponent_of(T x) {
    typedef FormatOf<T> F;
    int biased = max((int)(magnitude_of(x) >> F::fraction_bits), 1);
    return magnitude_of(x) ? biased - F::bias - F::fraction_bits - (__clzll(significand_of(x)) - 1) : -10000;
}

Bits shifted_down(Bits digits, int count) {
    return count > 63 ? digits != 0 : digits >> count | (digits >> count << count != digits);
}

// The bits of `digits * 2^exponent` in the format `F`.
template <class F> Bits rounded(bool negative, Bits digits, int exponent, Mode mode) {
    Bits sign = (Bits)negative << F::sign_bit;
    if (!digits) return sign;
    int spare = __clzll(digits), biased = exponent + 63 - spare + F::bias;
    // Two digits beyond the format's are kept. A subnormal number has fewer of its own.
    Bits kept = shifted_down(digits << spare, 61 - F::fraction_bits + max(0, 1 - biased));
    bool is_away = mode == (negative ? rd : ru);
    kept += mode == rn ? 1 + (kept >> 2 & 1) : is_away ? 3 : 0;
    // The leading digit adds one to the exponent's field, and so does a carry.
    Bits bits = (kept >> 2) + ((Bits)min(max(biased - 1, 0), 2 * F::bias + 1) << F::fraction_bits);
    return sign | min(bits, mode == rn || is_away ? F::infinity : F::infinity - 1);
}

// Every NaN becomes the one that the GPU makes.
template <class F, class T> Bits converted(T x, Mode mode) {
    if (is_nan(x)) return (1ull << F::sign_bit) - 1;
    if (!is_finite(x)) return (Bits)is_negative(x) << F::sign_bit | F::infinity;
    return rounded<F>(is_negative(x), digits_of(x), exponent_of(x), mode);
}

// The same for a number of 128 bits.
void shift_down(Bits &high, Bits &low, int count) {
    if (count > 63) {
        low = shifted_down(high, count - 64) | (low != 0);
        high = 0;
    } else if (count) {
        low = shifted_down(low, count) | high << (64 - count);
        high >>= count;
    }
}

// `a * b + c`, for finite operands. Both terms have their top digit at about bit 125, and zeros at the bottom. So digits
// are only dropped if the terms are too far apart to cancel.
template <class F, class T> Bits fused(T a, T b, T c, Mode mode) {
    Bits high = __umul64hi(digits_of(a), digits_of(b)), low = digits_of(a) * digits_of(b);
    Bits other_high = digits_of(c) >> 1, other_low = 0;
    int own = exponent_of(a) + exponent_of(b), other = exponent_of(c) - 63, exponent = max(own, other);
    shift_down(high, low, exponent - own);
    shift_down(other_high, other_low, exponent - other);
    bool negative = is_negative(a) != is_negative(b);
    if (negative == is_negative(c)) {
        low += other_low;
        high += other_high + (low < other_low);
    } else {
        high -= other_high + (low < other_low);
        low -= other_low;
        if (high >> 63) {
            high = ~high + (low == 0);
            low = -low;
            negative = !negative;
        }
        if (!(high | low)) negative = mode == rd;
    }
    int excess = 64 - __clzll(high);
    shift_down(high, low, excess);
    return rounded<F>(negative, low, exponent + excess, mode);
}

// A stand-in for an operand of which only the sign matters if it is tiny. The device cannot take it for zero.
template <class T> T never_subnormal(T x) {
    constexpr Bits least_normal = 1ull << FormatOf<T>::fraction_bits;
    return !__has_subnormals && magnitude_of(x) && magnitude_of(x) < least_normal ? from_bits<T>(bits_of(x) | least_normal) : x;
}

// Where an operand is not finite, or a divisor is zero, the device's own result is exact.
template <class T> T fma(T a, T b, T c, Mode mode) {
    if (!is_finite(a) || !is_finite(b) || !is_finite(c)) return ::fma(never_subnormal(a), never_subnormal(b), c);
    return from_bits<T>(fused<FormatOf<T>>(a, b, c, mode));
}

template <class T> T add(T a, T b, Mode mode) { return fma(a, (T)1, b, mode); }
template <class T> T sub(T a, T b, Mode mode) { return fma(b, (T)-1, a, mode); }

template <class T> T mul(T a, T b, Mode mode) {
    if (!is_finite(a) || !is_finite(b)) return never_subnormal(a) * never_subnormal(b);
    Bits digits = __umul64hi(digits_of(a), digits_of(b)) | (digits_of(a) * digits_of(b) != 0);
    return from_bits<T>(rounded<FormatOf<T>>(is_negative(a) != is_negative(b), digits, exponent_of(a) + exponent_of(b) + 64, mode));
}

// Long division, with as many digits in a step as 64 bits have room for.
template <class T> T div(T a, T b, Mode mode) {
    if (!is_finite(a) || !is_finite(b) || !magnitude_of(b)) return never_subnormal(a) / b;
    constexpr int room = 62 - FormatOf<T>::fraction_bits, steps = sizeof(T) == 4 ? 1 : 6;
    Bits rest = digits_of(a) >> room, divisor = digits_of(b) >> room, digits = 0;
    for (int step = 0; step < steps; step++) {
        digits = (digits << room) + (rest << room) / divisor;
        rest = (rest << room) % divisor;
    }
    int exponent = exponent_of(a) - exponent_of(b) - room * steps;
    return from_bits<T>(rounded<FormatOf<T>>(is_negative(a) != is_negative(b), digits | (rest != 0), exponent, mode));
}

template <class T> T rcp(T x, Mode mode) { return div((T)1, x, mode); }

// Each step takes the next two digits of `x`, and gives one of the root.
template <class T> T sqrt(T x, Mode mode) {
    if (!is_finite(x) || is_negative(x)) return ::sqrt(never_subnormal(x));
    constexpr int steps = FormatOf<T>::fraction_bits + 3;
    Bits unread = digits_of(x) << (exponent_of(x) & 1), rest = 0, root = 0;
    for (int step = 0; step < steps; step++, unread <<= 2) {
        rest = rest << 2 | unread >> 62;
        bool fits = rest > 4 * root;
        rest -= fits ? 4 * root + 1 : 0;
        root = 2 * root + fits;
    }
    return from_bits<T>(rounded<FormatOf<T>>(false, root | (rest != 0), (exponent_of(x) >> 1) + 32 - steps, mode));
}

}
