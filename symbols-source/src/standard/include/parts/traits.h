// The traits of types that CUDA's own header does not need itself.
#pragma once
namespace std {

template <bool holds> using bool_constant = integral_constant<bool, holds>;
template <class...> struct __Void { typedef void type; };
template <class... All> using void_t = typename __Void<All...>::type;

// Each of these makes a type of `T`.
#define __CHANGE(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define __EXCEPT(name, Pattern, ...) template <class T> struct name<Pattern> { typedef __VA_ARGS__ type; };
#define __EXCEPT_ARRAY(name, ...) \
    template <class T, size_t length> struct name<T[length]> { typedef __VA_ARGS__ type; }; \
    __EXCEPT(name, T[], __VA_ARGS__)
__CHANGE(type_identity, T) __CHANGE(add_const, const T) __CHANGE(add_volatile, volatile T) __CHANGE(add_cv, const volatile T)
__CHANGE(add_pointer, remove_reference_t<T> *) __CHANGE(remove_cvref, remove_cv_t<remove_reference_t<T>>)
template <class T, bool = is_same_v<remove_cv_t<T>, void>> struct __References { typedef T &Left; typedef T &&Right; };
template <class T> struct __References<T, true> { typedef T Left, Right; };
__CHANGE(add_lvalue_reference, typename __References<T>::Left) __CHANGE(add_rvalue_reference, typename __References<T>::Right)
__CHANGE(remove_volatile, T) __EXCEPT(remove_volatile, volatile T, T)
__CHANGE(remove_extent, T) __EXCEPT_ARRAY(remove_extent, T)
__CHANGE(remove_all_extents, T) __EXCEPT_ARRAY(remove_all_extents, remove_all_extents_t<T>)
__CHANGE(__decayed, conditional_t<__type_is_function<T>(), T *, remove_cv_t<T>>) __EXCEPT_ARRAY(__decayed, T *) __CHANGE(decay, __decayed_t<remove_reference_t<T>>)
__CHANGE(underlying_type, decltype(__type_underlying<T>()))
template <class T> add_rvalue_reference_t<T> declval();

// An integer keeps its rank and its qualifiers. Any other type gets the first integer of its size.
#define __SIGNED(name, sign) \
    __CHANGE(name, conditional_t<sizeof(T) == 1, sign char, conditional_t<sizeof(T) == 2, sign short, conditional_t<sizeof(T) == 4, sign int, \
        conditional_t<is_same_v<T, long long> || is_same_v<T, unsigned long long>, sign long long, sign long>>>>) \
    __EXCEPT(name, const T, const name##_t<T>) __EXCEPT(name, volatile T, volatile name##_t<T>) \
    __EXCEPT(name, const volatile T, const volatile name##_t<T>)
__SIGNED(make_signed, signed) __SIGNED(make_unsigned, unsigned)

template <class... All> struct common_type;
template <class T> struct common_type<T> { typedef decay_t<T> type; };
template <class A, class B, class... Rest> struct common_type<A, B, Rest...> {
    typedef typename common_type<decltype(true ? declval<decay_t<A>>() : declval<decay_t<B>>()), Rest...>::type type;
};
template <class... All> using common_type_t = typename common_type<All...>::type;

// Each of these has a value.
#define __VALUE(name, Value, ...) \
    template <class T> struct name { __INTEGRAL_CONSTANT(Value, __VA_ARGS__) }; \
    template <class T> constexpr Value name##_v = name<T>::value;
#define __TRAIT(name, ...) __VALUE(name, bool, __VA_ARGS__)
#define __DIFFERS(change) !is_same_v<change##_t<T>, T>
__TRAIT(is_void, is_same_v<remove_cv_t<T>, void>) __TRAIT(is_null_pointer, is_same_v<remove_cv_t<T>, nullptr_t>)
__TRAIT(is_const, __DIFFERS(remove_const)) __TRAIT(is_volatile, __DIFFERS(remove_volatile)) __TRAIT(is_array, __DIFFERS(remove_extent))
__TRAIT(is_reference, __DIFFERS(remove_reference))
__TRAIT(is_lvalue_reference, is_reference_v<T> && is_same_v<add_lvalue_reference_t<T>, T>)
__TRAIT(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
__TRAIT(is_enum, __type_is_enum<T>()) __TRAIT(is_class, __type_is_class<T>()) __TRAIT(is_union, __type_is_union<T>())
__TRAIT(is_function, __type_is_function<T>()) __TRAIT(is_empty, __type_is_empty<T>()) __TRAIT(is_trivially_copyable, __type_is_trivially_copyable<T>())
__TRAIT(is_fundamental, is_arithmetic_v<T> || is_void_v<T> || is_null_pointer_v<T>) __TRAIT(is_compound, !is_fundamental_v<T>)
__TRAIT(is_scalar, is_arithmetic_v<T> || is_enum_v<T> || is_pointer_v<T> || is_null_pointer_v<T>)
__TRAIT(is_object, is_scalar_v<T> || is_array_v<T> || is_class_v<T> || is_union_v<T>)
__TRAIT(negation, !T::value)
__VALUE(alignment_of, size_t, alignof(T))
__VALUE(rank, size_t, 0)
template <class T, size_t length> struct rank<T[length]> { __INTEGRAL_CONSTANT(size_t, 1 + rank<T>::value) };
template <class T> struct rank<T[]> { __INTEGRAL_CONSTANT(size_t, 1 + rank<T>::value) };

template <class T, unsigned axis = 0> struct extent { __INTEGRAL_CONSTANT(size_t, 0) };
template <class T, size_t length, unsigned axis> struct extent<T[length], axis> { __INTEGRAL_CONSTANT(size_t, axis ? extent<T, axis - 1>::value : length) };
template <class T, unsigned axis> struct extent<T[], axis> { __INTEGRAL_CONSTANT(size_t, axis ? extent<T, axis - 1>::value : 0) };
template <class T, unsigned axis = 0> constexpr size_t extent_v = extent<T, axis>::value;

// Each of these tells whether an expression is valid.
#define __VALID(name, ...) \
    template <class A, class B, class = decltype(__VA_ARGS__)> true_type __try_##name(int); \
    template <class A, class B> false_type __try_##name(long); \
    template <class A, class B> constexpr bool __can_##name = is_same_v<decltype(__try_##name<A, B>(0)), true_type>;
template <class T> void __take(T);
__VALID(convert, __take<B>(declval<A>())) __VALID(assign, declval<A>() = declval<B>())
__VALID(default, (void)A()) __VALID(construct, (void)B(declval<A>()))

#define __RELATION(name, ...) \
    template <class A, class B> struct name { __INTEGRAL_CONSTANT(bool, __VA_ARGS__) }; \
    template <class A, class B> constexpr bool name##_v = name<A, B>::value;
__RELATION(is_convertible, is_void_v<B> ? is_void_v<A> : !is_array_v<B> && !is_function_v<B> && (__type_converts<B, A, __can_convert<A, B>>()))
__RELATION(is_assignable, (__type_assigns<A, B, __can_assign<A, B>>()))
__RELATION(is_base_of, is_class_v<A> && is_class_v<B> && (is_same_v<remove_cv_t<A>, remove_cv_t<B>> || __type_is_base_of<A, B>()))
__TRAIT(is_default_constructible, is_object_v<T> && (!is_array_v<T> || extent_v<T> > 0) && __can_default<remove_all_extents_t<T>, void>)
template <class T, class From> constexpr bool __is_made_of = is_class_v<T> || is_union_v<T> ? __can_construct<From, T> : !is_void_v<T> && is_convertible_v<From, T>;
#define __LVALUE(T) add_lvalue_reference_t<T>
__TRAIT(is_copy_constructible, __is_made_of<T, __LVALUE(const T)>) __TRAIT(is_move_constructible, __is_made_of<T, add_rvalue_reference_t<T>>)
__TRAIT(is_copy_assignable, is_assignable_v<__LVALUE(T), __LVALUE(const T)>) __TRAIT(is_move_assignable, is_assignable_v<__LVALUE(T), add_rvalue_reference_t<T>>)

// The later operands are only looked into if the first does not decide.
#define __JUNCTION(name, Neutral) \
    template <class... All> struct name : Neutral {}; \
    template <class First, class... Rest> struct name<First, Rest...> { \
        __INTEGRAL_CONSTANT(bool, conditional_t<bool(First::value) == Neutral::value, name<Rest...>, First>::value) \
    }; \
    template <class... All> constexpr bool name##_v = name<All...>::value;
__JUNCTION(conjunction, true_type) __JUNCTION(disjunction, false_type)

}

#undef __CHANGE
#undef __DIFFERS
#undef __EXCEPT
#undef __EXCEPT_ARRAY
#undef __JUNCTION
#undef __LVALUE
#undef __RELATION
#undef __SIGNED
#undef __TRAIT
#undef __VALID
#undef __VALUE
