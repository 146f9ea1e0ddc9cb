// expect: 1 2 3 1 8 98 1 1 15 10 1 2 11 3 1 0
#include <type_traits>
enum class Mode : short { slow, fast };
__device__ int twice(int v) { return 2 * v; }
template <auto V> struct Constant { static constexpr int kind = 0, size = sizeof(V); };
template <> struct Constant<1> { static constexpr int kind = 1; };
template <> struct Constant<1u> { static constexpr int kind = 2; };
template <> struct Constant<Mode::fast> { static constexpr int kind = 3; };
template <auto V> __device__ int size_of(Constant<V>) { return sizeof(V); }
template <auto V = 'a'> __device__ auto get() { return V; }
template <auto... V> __device__ int sizes() { return (0 + ... + sizeof(V)); }
template <auto F> __device__ int apply(int v) { return F(v); }
template <auto V> __device__ int count() { static int calls; return ++calls; }
template <auto V> constexpr auto next = V + 1;
template <int N> struct Fixed { static constexpr int n = N; };
template <auto V> __device__ int through() { return Fixed<V>::n + Constant<V>::kind; }
__global__ void k(int *out) {
  *out++ = Constant<1>::kind;
  *out++ = Constant<1u>::kind;
  *out++ = Constant<Mode::fast>::kind;
  *out++ = Constant<true>::kind + Constant<true>::size;
  *out++ = size_of(Constant<2ll>());
  *out++ = get() + sizeof(get());
  *out++ = get<~0ull>() > 0;
  *out++ = get<-1>() < 0;
  *out++ = sizes<'a', 1, 2l, Mode::slow>();
  *out++ = apply<twice>(4) + apply<&twice>(1);
  count<1>();
  *out++ = count<1u>();
  *out++ = count<2 - 1>();
  *out++ = sizeof(next<1l>) + next<2>;
  *out++ = through<1u>();
  *out++ = std::is_same_v<Fixed<1>, Fixed<1u>> + 2 * std::is_same_v<Constant<2>, Constant<2u>>;
}
