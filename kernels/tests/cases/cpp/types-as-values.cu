// Traits, tags and counts that are passed as arguments.
// expect: 21 43 20 5 5 9
#include <type_traits>
#include <utility>
template <typename T> struct is_big : std::integral_constant<bool, (sizeof(T) > 4)> {};
template <typename T> struct is_ptr : std::false_type {};
template <typename T> struct is_ptr<T*> : std::true_type {};
template <class T> __device__ int f(T, std::true_type) { return 1; }
template <class T> __device__ int f(T, std::false_type) { return 2; }
template <class T, typename std::enable_if<is_big<T>::value, int>::type = 0> __device__ int g(T) { return 3; }
template <class T, typename std::enable_if<!is_big<T>::value, int>::type = 0> __device__ int g(T) { return 4; }
template <int B, int E, class F> __device__ void static_for(F &&f) { if constexpr (B < E) { f(std::integral_constant<int, B>{}); static_for<B + 1, E>(f); } }
template <int N> __device__ int sq() { return N * N; }
template <class... Args> __device__ int fwd(Args&&... args) { return (std::forward<Args>(args) + ...); }
__global__ void k(int *out) {
  out[0] = f(1, is_ptr<int*>()) + 10 * f(1, is_ptr<int>{});
  out[1] = g(1.0) + 10 * g('c');
  static_for<0, 4>([&](auto i) { out[2] += sq<decltype(i)::value>() + i; });
  static_for<0, 3>([&](auto i) { constexpr int n = i.value; out[3] += sq<n>(); });
  static_for<0, 3>([&](auto i) { out[4] += sq<i>(); });
  int x = 4; out[5] = fwd(x, 2, 3L);
}
