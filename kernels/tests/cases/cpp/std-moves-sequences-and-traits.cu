// expect: 0 5 7 41 0 2870 5 1 1 0 0 0 1 0 23 1
#include <type_traits>
#include <utility>
struct Unique {
  int value;
  __device__ Unique(int value) : value(value) {}
  __device__ Unique(Unique &&other) : value(other.value) { other.value = 0; }
  __device__ Unique &operator=(Unique &&other) { value = std::exchange(other.value, 0); return *this; }
  Unique(const Unique &) = delete;
};
struct Empty {};
struct Left : Empty {};
struct Right : Empty {};
struct Twice : Left, Right {};
struct Noisy { __device__ ~Noisy() { last = 0; } int last; };
struct Fixed { Fixed(const Fixed &) = delete; };
struct Explicit { __device__ explicit Explicit(const Explicit &) {} };
template <std::size_t... index> __device__ int weighted(std::index_sequence<index...>) {
  int sum = 0, position = 0;
  ((sum += position++ * index), ...);
  return sum;
}
__global__ void k(int *out) {
  auto pair = std::make_pair(Unique(5), 1);
  std::pair<Unique, long> wider(std::move(pair));
  Unique taken = std::get<0>(std::move(wider));
  *out++ = pair.first.value + wider.first.value;
  *out++ = std::exchange(taken, Unique(7)).value;
  *out++ = taken.value;
  int a[2] = { 1, 2 }, b[2] = { 3, 4 };
  std::swap(a, b);
  *out++ = a[1] * 10 + b[0];

  *out++ = weighted(std::make_index_sequence<0>());
  *out++ = weighted(std::make_index_sequence<21>());
  *out++ = weighted(std::index_sequence_for<int, char, int>());

  *out++ = std::is_empty<Left>::value;
  *out++ = std::is_base_of<Empty, Twice>::value;
  *out++ = std::is_base_of<Left, Right>::value;
  *out++ = std::is_trivially_copyable<Noisy>::value;
  *out++ = std::is_copy_constructible<Fixed>::value;
  *out++ = std::is_copy_constructible<Explicit>::value;
  *out++ = std::is_default_constructible<int &>::value;
  *out++ = std::rank<int[][2]>::value * 10 + std::extent<int[][3], 1>::value;
  *out++ = std::is_same<std::make_signed_t<volatile unsigned>, volatile int>::value;
}
