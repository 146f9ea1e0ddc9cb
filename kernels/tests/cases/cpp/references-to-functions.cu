// expect: 2069 2098 2102 2069 2069 2098 2069 2098 2069065 2118098 4098 4098 65 69 98 69 73 69 98 69 65 17 10 2070 2178 1 1 12 12 16 30 8 2069 1 1 0 0
// A function, or a reference to one, is no pointer to a trait or to an overload.
#include <type_traits>
#include <utility>
using namespace std;

typedef int Step(int);
__device__ int twice(int x) { return 2 * x; }
__device__ int next(int x) { return x + 1; }
__device__ int either(int x) { return x + 10; }
__device__ int either(float) { return -1; }
template <int N> __device__ int plus_n(int x) { return x + N; }

template <class T> __device__ int traits() {
  typedef remove_reference_t<T> Bare;
  return is_function_v<Bare> + 2 * is_pointer_v<Bare> + 4 * is_lvalue_reference_v<T> + 8 * is_rvalue_reference_v<T> +
         16 * is_const_v<Bare> + 32 * is_object_v<Bare> + 64 * is_same_v<decay_t<T>, Step *>;
}
template <class F> __device__ int forwarded(F &&f) { return traits<F>() + 1000 * std::forward<F>(f)(1); }
template <class F> __device__ int viewed(const F &f) { return traits<F>() + 1000 * forwarded(f); }
template <class F> __device__ int copied(F f) { return traits<F>() + 1000 * f(2); }
template <class R, class A> __device__ int parts(R (&f)(A)) { return sizeof(R) + f(3); }
template <Step &f> __device__ int fixed(int x) { return forwarded(f) + x; }
template <class F> __device__ int captured(F &&f) {
  return [=] { return forwarded(f); }() + [&] { return f(4); }() + [g = f]() mutable { return traits<decltype(g)>(); }() + [&g = f] { return g(5); }();
}

__device__ int kind(Step &) { return 1; }
__device__ int kind(Step &&) { return 2; }
__device__ int held(Step *const &f) { return f(6); }
__device__ Step &chosen(bool first) { return first ? twice : ::next; }
struct Holder { char tag; Step &step; };

__global__ void k(int *out) {
  Step *pointer = twice;
  Step &bound = *pointer, &picked = either, &&other = plus_n<3>;
  auto &deduced = twice;
  auto decayed = bound;
  Holder holder = {'a', chosen(*out == 0)};
  *out++ = forwarded(twice), *out++ = forwarded(&twice), *out++ = forwarded(pointer), *out++ = forwarded(*pointer);
  *out++ = forwarded(bound), *out++ = forwarded(&bound), *out++ = forwarded(std::move(twice)), *out++ = forwarded(+twice);
  *out++ = viewed(twice), *out++ = viewed(&twice), *out++ = copied(twice), *out++ = copied(bound);
  *out++ = traits<decltype(twice)>(), *out++ = traits<decltype((twice))>(), *out++ = traits<decltype(&twice)>();
  *out++ = traits<decltype(bound)>(), *out++ = traits<decltype(other)>(), *out++ = traits<decltype(deduced)>();
  *out++ = traits<decltype(decayed)>(), *out++ = traits<decltype(chosen(true))>(), *out++ = traits<const Step>();
  *out++ = picked(1) + other(1) + deduced(1), *out++ = parts(twice), *out++ = fixed<twice>(1), *out++ = captured(::next);
  *out++ = kind(twice), *out++ = kind(other), *out++ = held(twice), *out++ = held(bound), *out++ = held(either);
  *out++ = holder.step(7) + sizeof holder, *out++ = chosen(false)(7), *out++ = forwarded(static_cast<Step &>(*pointer));
  *out++ = &bound == pointer, *out++ = is_convertible_v<Step &, Step *>, *out++ = is_convertible_v<Step *, Step &>;
  *out++ = is_trivially_copyable_v<pair<int, int>>;
}
