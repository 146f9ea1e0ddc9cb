// expect: 10 154321 15 85 53 21 11 24
#include <type_traits>
template <int N> __device__ int sum() { return N + sum<N - 1>(); }
template <> __device__ int sum<0>() { return 0; }
template <class T> __device__ int which(T) { return 1; }
template <class T> __device__ int which(T *) { return 2; }
template <class T> __device__ int which(const T *) { return 3; }
template <> __device__ int which(char) { return 4; }
__device__ int which(double) { return 5; }
template <class T, int N> __device__ int length(T (&)[N]) { return N * sizeof(T); }
template <class To, class From = int> __device__ To as(From v = 7) { return v; }
template <class T, int N = 2> struct Vec {
  T at[N];
  typedef T Element;
  __device__ T total() const;
  template <class U> __device__ Vec<U, N> to() const { Vec<U, N> v; for (int i = 0; i < N; i++) v.at[i] = at[i]; return v; }
};
template <class T, int N> __device__ T Vec<T, N>::total() const { T t = 0; for (T v : at) t += v; return t; }
template <class T, int N> __device__ typename Vec<T, N>::Element last(const Vec<T, N> &v) { return v.at[N - 1]; }
template <class T> struct Depth { enum { value = 0 }; };
template <class T> struct Depth<T *> { enum { value = 1 + Depth<T>::value }; };
template <> struct Depth<void *> { enum { value = 50 }; };
template <class T> __device__ typename std::enable_if<std::is_integral<T>::value, int>::type kind(T) { return 1; }
template <class T, std::enable_if_t<std::is_floating_point_v<T>> * = nullptr> __device__ int kind(T) { return 2; }
template <class A, class B> __device__ auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <class T> __device__ auto doubled(T &&v) { v *= 2; return v; }
template <class T> using Pair = Vec<T, 2>;
template <class T> constexpr T scale = T(2.5f);
template <bool B> __device__ int branch() { if constexpr (B) return 1; else return branch<!B>() + 1; }
struct Less { template <class T> __device__ bool operator()(T a, T b) const { return a < b; } };
template <class F> __device__ int apply(F f) { return f(1, 2); }
__global__ void k(int *out) {
  short row[3];
  const int c = 0;
  int m = 4;
  out[0] = sum<(8 >> 1)>();
  out[1] = which(m) + 10 * which(&m) + 100 * which(&c) + 1000 * which('c') + 10000 * which(1.0) + 100000 * which<double>(1);
  out[2] = length(row) + as<int>(2.5f) + as<long>();
  Vec<float, 3> v = { 1.5f, 2.5f, 3.5f };
  Vec<Pair<int>> nested = { { { 1, 2 }, { 3, 4 } } };
  out[3] = 10 * v.total() + v.to<int>().total() + last(last(nested));
  out[4] = Depth<int **>::value + Depth<void **>::value;
  out[5] = kind(1u) + 10 * kind(1.0f);
  out[6] = 2 * add(1, 0.5f) + doubled(m);
  out[7] = m + doubled(3) + scale<int> + 2 * scale<float> + branch<false>() + apply(Less());
}
