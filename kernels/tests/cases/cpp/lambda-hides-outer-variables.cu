// expect: 2 4 1 1 1 3 5 2 4 5 1 2 6 2 5 107 110 128 109 107 107 0
// `[=]` copies `a` only where the body means the outer one. Each output counts the copies that one lambda makes.
#include <utility>
__device__ int copies;
struct Counted {
  int v;
  __device__ Counted(int v) : v(v) {}
  __device__ Counted(const Counted &other) : v(other.v) { copies++; }
};
struct Pod { int v; };
struct Two { int x, y; };
namespace space { template <class T> struct Box { T v; }; }
__device__ int twice(int v) { return 2 * v; }
#define COUNT(...) { copies = 0; auto f = __VA_ARGS__; *out++ = copies * 100 + f(1); }

__global__ void k(int *out) {
  Counted a(7);
  const int n = 2;
  COUNT([=](int x) { int b, a; a = b = x; return a + b; })
  COUNT([=](int x) { int b = twice(x), c[2] = {1, 2}, *a = c; return b + a[1]; })
  COUNT([=](int x) { Pod p{x}; Pod *a; a = &p; return a->v; })
  COUNT([=](int x) { space::Box<int> a; a.v = x; return a.v; })
  COUNT([=](int x) { typedef Pod Own; Own p{x}; Own *a; a = &p; return a->v; })
  COUNT([=](int x) { decltype(x) a(3); return a; })
  COUNT([=](int x) { auto [b, a] = Two{x, 4}; return a + b; })
  COUNT([=](int x) { int (*a)(int) = twice; return a(x); })
  COUNT([=](int x) { Pod all[2] = {{1}, {2}}; for (Pod &a : all) if (x) { x += a.v; } else x = a.v; return x; })
  COUNT([=](int x) { if (int a = x - 1) { return a; } else { return a + 5; } })
  COUNT([=](int x) { return [](Pod &&a) mutable -> int { return a.v; }(Pod{x}); })
  COUNT([=](int x) { return [a = x + 1] { return a; }(); })
  COUNT([=](int x) { struct Own { __device__ int f() { return a; } int b, a; } a{1, 6}; return a.f(); })
  COUNT([=](int x) { enum { b, a }; return x + a; })
  COUNT([=](int x) { goto a; a: return x + (int)sizeof a; })
  // These do use it.
  COUNT([=](int x) { { int b, a; a = b = x; } return a.v; })
  COUNT([=](int x) { int b = 1, c = a.v, a = 2; return a + b + c; })
  COUNT([=](int x) { return twice(x * a.v) + (n * a.v); })
  COUNT([=](int x) { for (int b = 0, a = 1; b < a; b++) x++; return x + a.v; })
  COUNT([=](int x) { return [a = a.v] { return a; }(); })
  COUNT([=](int x) { return x ? a.v : 0; })
}
