// The operators as objects. With no type, as in `plus<>`, one takes operands of any types.
#pragma once

#define __OF_TWO(name, Result, result) \
    template <class T = void> struct name { constexpr Result operator()(T a, T b) const { return result; } }; \
    template <> struct name<void> { template <class A, class B> constexpr auto operator()(A a, B b) const { return result; } };
#define __OF_ONE(name, Result, result) \
    template <class T = void> struct name { constexpr Result operator()(T a) const { return result; } }; \
    template <> struct name<void> { template <class A> constexpr auto operator()(A a) const { return result; } };

namespace std {
__OF_TWO(plus, T, a + b) __OF_TWO(minus, T, a - b) __OF_TWO(multiplies, T, a * b) __OF_TWO(divides, T, a / b) __OF_TWO(modulus, T, a % b)
__OF_TWO(bit_and, T, a & b) __OF_TWO(bit_or, T, a | b) __OF_TWO(bit_xor, T, a ^ b)
__OF_TWO(equal_to, bool, a == b) __OF_TWO(not_equal_to, bool, a != b) __OF_TWO(less, bool, a < b) __OF_TWO(less_equal, bool, a <= b)
__OF_TWO(greater, bool, a > b) __OF_TWO(greater_equal, bool, a >= b) __OF_TWO(logical_and, bool, a && b) __OF_TWO(logical_or, bool, a || b)
__OF_ONE(negate, T, -a) __OF_ONE(logical_not, bool, !a)
}

namespace cuda {
__OF_TWO(maximum, T, a < b ? b : a) __OF_TWO(minimum, T, b < a ? b : a)
}

#undef __OF_ONE
#undef __OF_TWO
