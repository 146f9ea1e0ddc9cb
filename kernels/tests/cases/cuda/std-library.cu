// expect: 0 3 3 8 1 0 1 14 5 7 2 1065353216 4 9 6 2141192192 1 12 2
// nvcc needs --expt-relaxed-constexpr, and C++20 for `bit_cast`, `type_identity` and `remove_cvref`.
#include <array>
#include <bit>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

enum class Small : unsigned char { one };
enum Plain { two };
struct Empty {};
struct Full { int x; __device__ explicit Full(int x) : x(x) {} };
struct Copied { __device__ Copied(const Copied &) {} };
union Either { int x; float y; };
template <class T, class = void> struct HasX { static const bool value = false; };
template <class T> struct HasX<T, std::void_t<decltype(std::declval<T>().x)>> { static const bool value = true; };

// Each condition must be a constant. The first result is the last line where one fails.
#define HOLDS(...) if (!std::bool_constant<(__VA_ARGS__)>::value) *failed = __LINE__
#define SAME(...) HOLDS(std::is_same_v<__VA_ARGS__>)

__device__ void traits(int *failed) {
    using namespace std;
    SAME(decay_t<const int &>, int); SAME(decay_t<int[3]>, int *); SAME(remove_cvref_t<const float &&>, float);
    SAME(add_pointer_t<int &>, int *); SAME(add_const_t<int>, const int); SAME(remove_volatile_t<const volatile int>, const int);
    SAME(remove_extent_t<int[2][3]>, int[3]); SAME(remove_all_extents_t<int[2][3]>, int); SAME(add_lvalue_reference_t<int &&>, int &);
    SAME(make_unsigned_t<long long>, unsigned long long); SAME(make_signed_t<const unsigned char>, const signed char);
    SAME(make_unsigned_t<long>, unsigned long); SAME(underlying_type_t<Small>, unsigned char); SAME(type_identity_t<int>, int);
    SAME(common_type_t<char, short>, int); SAME(common_type_t<short, short>, short); SAME(common_type_t<char, int, long, float>, float);
    HOLDS(is_enum_v<Small> && is_enum_v<const Plain> && !is_enum_v<int> && is_class_v<Full> && !is_class_v<Either> && is_union_v<Either>);
    HOLDS(is_empty_v<Empty> && !is_empty_v<Full> && !is_empty_v<int> && is_trivially_copyable_v<Full> && !is_trivially_copyable_v<Copied>);
    HOLDS(is_const_v<const int> && !is_const_v<const int *> && is_volatile_v<volatile int> && is_array_v<int[2]> && !is_array_v<int *>);
    HOLDS(is_reference_v<int &> && is_rvalue_reference_v<int &&> && !is_lvalue_reference_v<int &&> && is_void_v<const void>);
    HOLDS(is_scalar_v<Plain> && is_scalar_v<int *> && !is_scalar_v<Empty> && is_object_v<Empty> && is_fundamental_v<void> && is_compound_v<int *>);
    HOLDS(is_convertible_v<int, float> && !is_convertible_v<int, Full> && !is_convertible_v<Small, int> && !is_convertible_v<int *, float *>);
    HOLDS(is_assignable_v<int &, float> && !is_assignable_v<int, int> && !is_copy_assignable_v<const int> && is_copy_constructible_v<Full>);
    HOLDS(is_default_constructible_v<Empty> && !is_default_constructible_v<Full> && is_base_of_v<Full, Full> && !is_base_of_v<Empty, Full>);
    HOLDS(rank_v<int[2][3]> == 2 && extent_v<int[2][3], 1> == 3 && alignment_of_v<float4> == 16 && HasX<Full>::value && !HasX<Empty>::value);
    HOLDS(conjunction_v<is_signed<int>, is_pointer<int *>> && !conjunction_v<false_type, int> && disjunction_v<is_void<int>, negation<false_type>>);
    HOLDS(cuda::std::is_floating_point<const double>::value && !is_signed_v<unsigned> && !is_arithmetic_v<Plain> && is_const<const int>::type::value);
    SAME(tuple_element_t<1, pair<int, char>>, char); HOLDS(tuple_size_v<array<int, 5>> == 5 && sizeof(array<short, 3>) == 6);
}

__device__ void limits(int *failed) {
    typedef std::numeric_limits<float> F;
    typedef cuda::std::numeric_limits<unsigned long long> U;
    typedef std::numeric_limits<signed char> C;
    HOLDS(F::digits10 == 6 && F::max_digits10 == 9 && F::min_exponent == -125 && F::max_exponent10 == 38 && F::radix == 2);
    HOLDS(F::is_iec559 && F::has_quiet_NaN && !F::is_exact && F::is_bounded && F::round_style == std::round_to_nearest);
    HOLDS(F::round_error() == 0.5f && F::denorm_min() > 0 && F::lowest() == -F::max() && F::has_denorm == std::denorm_present);
    HOLDS(U::digits10 == 19 && U::is_modulo && U::is_exact && !U::has_infinity && U::max() == ~0ull && C::digits10 == 2 && !C::is_modulo);
    HOLDS(!std::numeric_limits<Empty>::is_specialized && std::numeric_limits<const int>::max() == 2147483647);
}

__device__ int by_tag(std::true_type) { return 1; }
__device__ int by_tag(std::false_type) { return 2; }
__device__ std::pair<int, float> divided(int a, int b) { return { a / b, a % b }; }
__constant__ std::array<int, 3> weights = { 2, 5, 7 };

__global__ void k(int *out) {
    traits(out);
    limits(out++);
    std::pair<long, float> both = divided(17, 5);
    auto other = std::make_pair(3l, 2.5f);
    std::get<1>(both) *= 4;
    auto twin = [] { using namespace cuda::std; return make_pair(1, 2.5f); }();
    static_assert(std::is_trivially_copyable_v<decltype(twin)> && !std::is_trivially_copyable_v<decltype(other)>);
    *out++ = cuda::std::get<0>(twin) + (twin != twin) + cuda::std::tuple_size_v<decltype(twin)>;
    auto [quotient, rest] = both;
    *out++ = quotient, *out++ = rest, *out++ = other < both, *out++ = other == both, *out++ = std::pair<int, int>().first == 0;
    std::array<int, 3> own = weights, zeros{};
    int sum = 0;
    for (int weight : own) sum += weight;
    *out++ = sum + zeros.back(), *out++ = weights[1], *out++ = std::get<2>(own), *out++ = (own > zeros) + (own != zeros);
    *out++ = std::bit_cast<int>(1.0f);
    int held = 4;
    *out++ = std::exchange(held, 9), *out++ = held, *out++ = cuda::std::multiplies<>()(2, 3l);
    *out++ = __float_as_int(std::numeric_limits<float>::signaling_NaN()), *out++ = std::less<int>()(1, 2);
    own.fill(4);
    *out++ = own.at(2) * own.size(), *out++ = by_tag(std::is_const<int>{});
}
