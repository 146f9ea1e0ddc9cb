// `pair`, `array`, `integer_sequence` and a few functions of objects.
#pragma once
#include <parts/traits.h>
namespace std {

template <class T, size_t length> struct array {
    typedef T value_type, &reference, *pointer, *iterator;
    typedef const T &const_reference, *const_pointer, *const_iterator;
    typedef size_t size_type;
    typedef ptrdiff_t difference_type;
    struct __Empty {};
    conditional_t<length == 0, __Empty, T[length ? length : 1]> __elements;

#define __ACCESS(qualifier) \
    constexpr qualifier T &operator[](size_t at) qualifier { \
        if constexpr (length == 0) return *data(); \
        else return __elements[at]; \
    } \
    constexpr qualifier T &at(size_t at) qualifier { \
        if (at >= length) __fail("an index of `std::array::at` is out of range"); \
        return (*this)[at]; \
    } \
    constexpr qualifier T &front() qualifier { return (*this)[0]; } \
    constexpr qualifier T &back() qualifier { return (*this)[length - 1]; } \
    constexpr qualifier T *data() qualifier { \
        if constexpr (length == 0) return nullptr; \
        else return __elements; \
    } \
    constexpr qualifier T *begin() qualifier { return data(); } \
    constexpr qualifier T *end() qualifier { return data() + length; }
    __ACCESS() __ACCESS(const)
#undef __ACCESS
    constexpr const T *cbegin() const { return begin(); }
    constexpr const T *cend() const { return end(); }
    static constexpr size_t size() { return length; }
    static constexpr size_t max_size() { return length; }
    static constexpr bool empty() { return length == 0; }
    void fill(const T &value) { for (size_t at = 0; at < length; at++) (*this)[at] = value; }
    void swap(array &other) { for (size_t at = 0; at < length; at++) std::swap((*this)[at], other[at]); }
};

// Arrays and pairs are compared as words are.
template <class T, size_t length> bool operator==(const array<T, length> &a, const array<T, length> &b) {
    for (size_t at = 0; at < length; at++) {
        if (!(a[at] == b[at])) return false;
    }
    return true;
}

template <class T, size_t length> bool operator<(const array<T, length> &a, const array<T, length> &b) {
    for (size_t at = 0; at < length; at++) {
        if (a[at] < b[at] || b[at] < a[at]) return a[at] < b[at];
    }
    return false;
}

// The comparisons that follow from `==` and `<`, for a template with two parameters.
#define __DERIVED(name, Kind, symbol, result) \
    template <class A, Kind B> bool operator symbol(const name<A, B> &a, const name<A, B> &b) { return result; }
#define __COMPARISONS(name, Kind) \
    __DERIVED(name, Kind, !=, !(a == b)) __DERIVED(name, Kind, >, b < a) \
    __DERIVED(name, Kind, <=, !(b < a)) __DERIVED(name, Kind, >=, !(a < b))
__COMPARISONS(array, size_t)

struct __Nothing { __Nothing() = delete; };

// A pair of references assigns what they refer to. Any other has the default assignments.
#define __PAIR(mark) \
    template <class A, class B> struct pair { \
        typedef A first_type; \
        typedef B second_type; \
        mark \
        A first; \
        B second; \
        template <class C = A, class = enable_if_t<is_default_constructible_v<C> && is_default_constructible_v<B>>> \
        constexpr pair() : first(), second() {} \
        constexpr pair(A first, B second) : first(std::forward<A>(first)), second(std::forward<B>(second)) {} \
        template <class C, class D> constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {} \
        template <class C, class D> constexpr pair(pair<C, D> &&other) : first(std::forward<C>(other.first)), second(std::forward<D>(other.second)) {} \
        pair &operator=(conditional_t<(is_reference_v<A> || is_reference_v<B>) && is_copy_assignable_v<A> && is_copy_assignable_v<B>, const pair &, const __Nothing &> other) { \
            first = other.first; \
            second = other.second; \
            return *this; \
        } \
        void swap(pair &other) { std::swap(*this, other); } \
    }; \
    template <class A, class B> bool operator==(const pair<A, B> &a, const pair<A, B> &b) { return a.first == b.first && a.second == b.second; } \
    template <class A, class B> bool operator<(const pair<A, B> &a, const pair<A, B> &b) { \
        return a.first < b.first || (!(b.first < a.first) && a.second < b.second); \
    } \
    __COMPARISONS(pair, class)

// They are two types, and g++'s has assignments of its own.
__PAIR(typedef void __not_trivially_copyable;)

// `using namespace cuda::std` brings in both of these. The empty pack makes this one the worse.
template <class A, class B, class... None> constexpr pair<A, B> make_pair(A first, B second, None...) {
    return { std::move(first), std::move(second) };
}

}

namespace cuda { namespace std {
__PAIR()
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return { std::move(first), std::move(second) }; }
} }

namespace std {
#undef __PAIR
#undef __COMPARISONS
#undef __DERIVED

template <class T> struct tuple_size;
template <class T, size_t length> struct tuple_size<array<T, length>> { __INTEGRAL_CONSTANT(size_t, length) };
template <class T> struct tuple_size<const T> { __INTEGRAL_CONSTANT(size_t, tuple_size<T>::value) };
template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t at, class T> struct tuple_element;
template <size_t at, class T, size_t length> struct tuple_element<at, array<T, length>> { typedef T type; };
template <size_t at, class T> struct tuple_element<at, const T> { typedef const typename tuple_element<at, T>::type type; };
template <size_t at, class T> using tuple_element_t = typename tuple_element<at, T>::type;

template <size_t at, class T, size_t length> constexpr T &get(array<T, length> &all) { return all.__elements[at]; }
template <size_t at, class T, size_t length> constexpr const T &get(const array<T, length> &all) { return all.__elements[at]; }
template <size_t at, class T, size_t length> constexpr T &&get(array<T, length> &&all) { return std::move(get<at>(all)); }

#define __GET(Pair, qualifier) \
    template <size_t at, class A, class B> constexpr qualifier conditional_t<at == 0, A, B> &get(qualifier Pair<A, B> &both) { \
        if constexpr (at == 0) return both.first; \
        else return both.second; \
    }
#define __AS_TUPLE(Pair) \
    template <class A, class B> struct tuple_size<Pair<A, B>> { __INTEGRAL_CONSTANT(size_t, 2) }; \
    template <size_t at, class A, class B> struct tuple_element<at, Pair<A, B>> { typedef conditional_t<at == 0, A, B> type; }; \
    __GET(Pair, ) __GET(Pair, const) \
    template <size_t at, class A, class B> constexpr conditional_t<at == 0, A, B> &&get(Pair<A, B> &&both) { \
        return std::forward<conditional_t<at == 0, A, B>>(get<at>(both)); \
    }
__AS_TUPLE(pair) __AS_TUPLE(cuda::std::pair)
#undef __AS_TUPLE
#undef __GET

template <class T, T... values> struct integer_sequence {
    typedef T value_type;
    static constexpr size_t size() { return sizeof...(values); }
};

// A sequence is made of its two halves, so that a long one does not nest deeply.
template <class Low, class High> struct __Joined;
template <class T, T... low, T... high> struct __Joined<integer_sequence<T, low...>, integer_sequence<T, high...>> {
    typedef integer_sequence<T, low..., (T)(sizeof...(low) + high)...> type;
};
template <class T, size_t length> struct __Counted {
    typedef typename __Joined<typename __Counted<T, length / 2>::type, typename __Counted<T, length - length / 2>::type>::type type;
};
template <class T> struct __Counted<T, 0> { typedef integer_sequence<T> type; };
template <class T> struct __Counted<T, 1> { typedef integer_sequence<T, 0> type; };
template <class T, T length> using make_integer_sequence = typename __Counted<T, length>::type;
template <size_t... values> using index_sequence = integer_sequence<size_t, values...>;
template <size_t length> using make_index_sequence = make_integer_sequence<size_t, length>;
template <class... All> using index_sequence_for = make_index_sequence<sizeof...(All)>;

template <class T, class New = T> T exchange(T &place, New value) {
    T old = std::move(place);
    place = std::move(value);
    return old;
}

template <class To, class From> To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "`bit_cast` needs two types of one size");
    union { From from; To to; } both = { from };
    return both.to;
}

}

// Argument-dependent lookup must find them for its `pair` too.
namespace cuda { namespace std { using ::std::get; using ::std::swap; } }
