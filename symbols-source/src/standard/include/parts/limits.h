// `numeric_limits`.
#pragma once
namespace std {

enum float_round_style { round_indeterminate = -1, round_toward_zero, round_to_nearest, round_toward_infinity, round_toward_neg_infinity };
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };

// All of it is zero for a type that is no number.
template <class T> struct numeric_limits {
private:
    typedef remove_cv_t<T> Own;
    static constexpr bool is_real = is_floating_point_v<T>, is_float = is_same_v<Own, float>;
    static constexpr int of_real(int for_float, int for_double) { return !is_real ? 0 : is_float ? for_float : for_double; }

public:
    static constexpr bool is_specialized = is_arithmetic_v<T>, is_bounded = is_specialized, is_signed = is_signed_v<T>;
    static constexpr bool is_integer = is_integral_v<T>, is_exact = is_integer, traps = is_integer;
    static constexpr bool is_modulo = is_unsigned_v<T> && !is_same_v<Own, bool>;
    static constexpr bool is_iec559 = is_real, has_infinity = is_real, has_quiet_NaN = is_real, has_signaling_NaN = is_real;
    static constexpr bool has_denorm_loss = false, tinyness_before = false;
    static constexpr float_denorm_style has_denorm = is_real ? denorm_present : denorm_absent;
    static constexpr float_round_style round_style = is_real ? round_to_nearest : round_toward_zero;
    static constexpr int radix = is_specialized ? 2 : 0;
    static constexpr int digits = is_same_v<Own, bool> ? 1 : is_integer ? 8 * sizeof(T) - is_signed : of_real(FLT_MANT_DIG, DBL_MANT_DIG);
    static constexpr int digits10 = (digits - is_real) * 301 / 1000, max_digits10 = of_real(9, 17);
    static constexpr int min_exponent = of_real(FLT_MIN_EXP, DBL_MIN_EXP), min_exponent10 = of_real(FLT_MIN_10_EXP, DBL_MIN_10_EXP);
    static constexpr int max_exponent = of_real(FLT_MAX_EXP, DBL_MAX_EXP), max_exponent10 = of_real(FLT_MAX_10_EXP, DBL_MAX_10_EXP);

#define __FUNCTION(name, for_integer, for_float, for_double) \
    static constexpr Own name() { \
        if constexpr (is_integer) return for_integer; \
        else if constexpr (is_float) return for_float; \
        else if constexpr (is_real) return for_double; \
        else return Own(); \
    }
    __FUNCTION(max, ~0ull >> (64 - digits), FLT_MAX, DBL_MAX)
    __FUNCTION(lowest, is_signed ? -max() - 1 : 0, -FLT_MAX, -DBL_MAX)
    __FUNCTION(min, lowest(), FLT_MIN, DBL_MIN)
    __FUNCTION(epsilon, 0, FLT_EPSILON, DBL_EPSILON)
    __FUNCTION(round_error, 0, 0.5f, 0.5)
    __FUNCTION(denorm_min, 0, 0x1p-149f, 0x1p-1074)
    __FUNCTION(infinity, 0, HUGE_VALF, HUGE_VAL)
    __FUNCTION(quiet_NaN, 0, NAN, NAN)
    __FUNCTION(signaling_NaN, 0, __uint_as_float(0x7fa00000), __longlong_as_double(0x7ff4000000000000))
#undef __FUNCTION
};

}

namespace cuda { namespace std {
template <class T> struct numeric_limits : ::std::numeric_limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
} }
