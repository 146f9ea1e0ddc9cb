// What CUDA's own header needs of C++'s library, and the commonest functions. `parts/` has more.
namespace std {

using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
typedef decltype(nullptr) nullptr_t;

template <class T, T given> struct integral_constant {
    static constexpr T value = given;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const { return given; }
    constexpr T operator()() const { return given; }
};

// The members of a trait that stands for one of those.
#define __INTEGRAL_CONSTANT(T, ...) \
    static constexpr T value = __VA_ARGS__; \
    typedef integral_constant<T, value> type; \
    constexpr operator T() const { return value; } \
    constexpr operator type() const { return {}; }
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;

template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;

template <class A, class B> struct is_same { __INTEGRAL_CONSTANT(bool, false) };
template <class T> struct is_same<T, T> { __INTEGRAL_CONSTANT(bool, true) };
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

#define __TRAIT(name, ...) \
    template <class T> struct name { __INTEGRAL_CONSTANT(bool, __VA_ARGS__) }; \
    template <class T> constexpr bool name##_v = __VA_ARGS__;
template <class T> struct __Number { static constexpr int kind = 0; };
#define __NUMBER(T, own) template <> struct __Number<T> { static constexpr int kind = own; };
enum { __UNSIGNED = 1, __SIGNED, __REAL };
__NUMBER(bool, __UNSIGNED) __NUMBER(char, __SIGNED) __NUMBER(float, __REAL) __NUMBER(double, __REAL)
#define __INTEGER(T) __NUMBER(signed T, __SIGNED) __NUMBER(unsigned T, __UNSIGNED)
__INTEGER(char) __INTEGER(short) __INTEGER(int) __INTEGER(long) __INTEGER(long long)
#define __KIND __Number<remove_cv_t<T>>::kind
__TRAIT(is_arithmetic, __KIND != 0)
__TRAIT(is_integral, __KIND == __UNSIGNED || __KIND == __SIGNED)
__TRAIT(is_floating_point, __KIND == __REAL)
__TRAIT(is_signed, __KIND >= __SIGNED)
__TRAIT(is_unsigned, __KIND == __UNSIGNED)
__TRAIT(is_pointer, !is_same_v<remove_pointer_t<remove_cv_t<T>>, remove_cv_t<T>>)
#undef __INTEGER
#undef __KIND
#undef __NUMBER
#undef __TRAIT

// The reader builds calls of these three itself, so that their operands can be in different address spaces.
template <class T> constexpr const T &min(const T &a, const T &b);
template <class T> constexpr const T &max(const T &a, const T &b);
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high);
template <class T> constexpr remove_reference_t<T> &&move(T &&value) { return static_cast<remove_reference_t<T> &&>(value); }
template <class T> constexpr T &&forward(remove_reference_t<T> &value) { return static_cast<T &&>(value); }
template <class T> void swap(T &a, T &b) { T held = std::move(a); a = std::move(b); b = std::move(held); }
template <class T, size_t length> void swap(T (&a)[length], T (&b)[length]) { for (size_t at = 0; at < length; at++) swap(a[at], b[at]); }

}

// It has a `pair` of its own, and a `numeric_limits` that knows halves.
namespace cuda { namespace std { using namespace ::std; } }
