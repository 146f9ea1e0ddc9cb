// The few parts of C++'s library that device code is often written with.
namespace std {

using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
typedef decltype(nullptr) nullptr_t;

template <class T, T given> struct integral_constant {
    static constexpr T value = given;
    constexpr operator T() const { return given; }
};
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;

template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;

template <class A, class B> struct is_same { static constexpr bool value = false; };
template <class T> struct is_same<T, T> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

#define __CHANGE(name) \
    template <class T> struct name { typedef T type; }; \
    template <class T> using name##_t = typename name<T>::type;
__CHANGE(remove_const) __CHANGE(remove_cv) __CHANGE(remove_reference) __CHANGE(remove_pointer)
#undef __CHANGE
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_cv<const T> { typedef T type; };
template <class T> struct remove_cv<volatile T> { typedef T type; };
template <class T> struct remove_cv<const volatile T> { typedef T type; };
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
template <class T> struct remove_pointer<T *> { typedef T type; };
template <class T> struct remove_pointer<T *const> { typedef T type; };
template <class T> struct remove_pointer<T *volatile> { typedef T type; };
template <class T> struct remove_pointer<T *const volatile> { typedef T type; };

template <class T> struct numeric_limits { static constexpr bool is_specialized = false, is_integer = false, is_signed = false; };

#define __LIMITS(T, integer, least, smallest, most, step, endless, bits) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = integer, is_signed = least < 0, has_infinity = !integer; \
        static constexpr int digits = bits; \
        static constexpr T lowest() { return least; } \
        static constexpr T min() { return smallest; } \
        static constexpr T max() { return most; } \
        static constexpr T epsilon() { return step; } \
        static constexpr T infinity() { return endless; } \
        static T quiet_NaN() { if constexpr (integer) return 0; else return __builtin_nanf(""); } \
    };
#define __INTEGER(T, least, most) __LIMITS(T, true, least, least, most, 0, 0, most == 1 ? 1 : 8 * sizeof(T) - (least < 0))
__INTEGER(bool, 0, 1)
__INTEGER(char, -128, 127)
__INTEGER(signed char, -128, 127)
__INTEGER(unsigned char, 0, 255)
__INTEGER(short, SHRT_MIN, SHRT_MAX)
__INTEGER(unsigned short, 0, USHRT_MAX)
__INTEGER(int, INT_MIN, INT_MAX)
__INTEGER(unsigned, 0, UINT_MAX)
__INTEGER(long, LONG_MIN, LONG_MAX)
__INTEGER(unsigned long, 0, ULONG_MAX)
__INTEGER(long long, LONG_MIN, LONG_MAX)
__INTEGER(unsigned long long, 0, ULONG_MAX)
__LIMITS(float, false, -FLT_MAX, FLT_MIN, FLT_MAX, FLT_EPSILON, 1e999f, 24)
__LIMITS(double, false, -DBL_MAX, DBL_MIN, DBL_MAX, DBL_EPSILON, 1e999, 53)
#define __OF_QUALIFIED(qualifiers) \
    template <class T> struct numeric_limits<qualifiers T> { \
        typedef numeric_limits<T> of; \
        static constexpr bool is_specialized = of::is_specialized, is_integer = of::is_integer, is_signed = of::is_signed; \
    };
__OF_QUALIFIED(const) __OF_QUALIFIED(volatile) __OF_QUALIFIED(const volatile)
#undef __OF_QUALIFIED
#undef __INTEGER
#undef __LIMITS

#define __TRAIT(name, holds) \
    template <class T> struct name { typedef numeric_limits<remove_cv_t<T>> of; static constexpr bool value = holds; }; \
    template <class T> constexpr bool name##_v = name<T>::value;
__TRAIT(is_arithmetic, of::is_specialized)
__TRAIT(is_integral, of::is_integer)
__TRAIT(is_floating_point, of::is_specialized && !of::is_integer)
__TRAIT(is_signed, of::is_signed)
__TRAIT(is_unsigned, of::is_integer && !of::is_signed)
__TRAIT(is_pointer, (!is_same_v<remove_pointer_t<T>, T>))
#undef __TRAIT

// The reader builds calls of these three itself, so that their operands can be in different address spaces.
template <class T> constexpr const T &min(const T &a, const T &b);
template <class T> constexpr const T &max(const T &a, const T &b);
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high);
template <class T> remove_reference_t<T> &&move(T &&value) { return static_cast<remove_reference_t<T> &&>(value); }
template <class T> T &&forward(remove_reference_t<T> &value) { return static_cast<T &&>(value); }
template <class T> void swap(T &a, T &b) { T held = std::move(a); a = std::move(b); b = std::move(held); }

}

namespace cuda { namespace std = ::std; }
