// expect: 334 21 100 10 17 30
namespace a { const int n = 1; __device__ int f(int) { return 10; } namespace b { const int n = 2; __device__ int g() { return n + a::n; } } }
namespace a { __device__ int f(float) { return 20; } struct S { int v; }; __device__ int size(S s) { return s.v; } }
namespace { __device__ int hidden = 7; }
inline namespace v1 { __device__ int version() { return 8; } }
namespace deep::er { enum Colour { red, green = 5, blue }; __device__ int twice(int); }
__device__ int deep::er::twice(int v) { return 2 * v + green; }
namespace d = deep::er;
const int n = 3;
__device__ int f(char) { return 30; }
__device__ int early() { return f(1.0f); }
__device__ int f(double) { return 40; }
__global__ void k(int *out) {
  int n = 4;
  *out++ = n + 10 * ::n + 100 * a::b::g();
  *out++ = size(a::S{ 6 }) + hidden + version();
  { using namespace a; *out++ = f(1) + f(1.0f) + f('c') + f(1.0); }
  { using a::f; *out++ = f('c'); }
  *out++ = d::twice(d::blue);
  *out++ = early();
}
