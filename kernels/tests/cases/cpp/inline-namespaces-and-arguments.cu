// expect: 1 2 3 5 6 7 8 9 10 11
namespace a {
inline namespace v {
__device__ int f(int) { return 1; }
struct Inner { __device__ operator int() const { return 0; } };
template <class T> __device__ int special() { return 0; }
template <class T> struct Special { static const int v = 0; };
__device__ int later();
}
__device__ int f(double) { return 2; }
__device__ int h(Inner) { return 3; }
struct Outer { __device__ operator int() const { return 0; } };
namespace v { __device__ int h(Outer) { return 5; } }
template <> __device__ int special<int>() { return 8; }
template <class T> struct Special<T *> { static const int v = 9; };
}
__device__ int a::later() { return 10; }
struct Around {
  struct Nested { __device__ operator int() const { return 0; } };
  enum Kind { kind };
  friend __device__ int h(Nested) { return 6; }
  friend __device__ int h(Kind) { return 7; }
};
namespace b { struct Used { __device__ operator int() const { return 0; } }; }
namespace c { __device__ int h(b::Used) { return 11; } }
namespace b { using c::h; }
__device__ int h(int) { return 4; }
__global__ void k(int *out) {
  out[0] = a::f(1); out[1] = a::f(1.0);
  out[2] = h(a::Inner()); out[3] = h(a::Outer()); out[4] = h(Around::Nested()); out[5] = h(Around::kind);
  out[6] = a::special<int>(); out[7] = a::Special<int *>::v; out[8] = a::later(); out[9] = h(b::Used());
}
