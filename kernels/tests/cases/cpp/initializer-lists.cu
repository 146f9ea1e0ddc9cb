// expect: 7 12 -1 5 103 103 22 21 12 103 5 123 5 7 8 0
#include <initializer_list>
struct Pod { int a, b; };
struct Sum {
  int v;
  __device__ Sum() : v(-1) {}
  __device__ Sum(int a, int b) : v(a * b) {}
  __device__ Sum(std::initializer_list<int> all) : v(0) { for (int x : all) v += x; }
  __device__ Sum &operator=(std::initializer_list<int> all) { v = 100 + all.size(); return *this; }
};
struct Only { int n; __device__ Only(std::initializer_list<float> all) : n(all.size() + 10) {} };
__device__ int which(int) { return 1; }
__device__ int which(std::initializer_list<long>) { return 2; }
__device__ int kind(std::initializer_list<int>) { return 1; }
__device__ int kind(const std::initializer_list<float> &) { return 2; }
__device__ int rows(std::initializer_list<std::initializer_list<int>> all) {
  int sum = 0;
  for (auto row : all) sum = sum * 10 + row.size();
  return sum;
}
template <class T> __device__ T last(std::initializer_list<T> all) { return all.end()[-1]; }
template <class... T> __device__ int digits(T... all) {
  int sum = 0;
  (void)std::initializer_list<int>{(sum = sum * 10 + all, 0)...};
  return sum;
}
__global__ void k(int *out) {
  int z = out[0];
  *out++ = Sum{3, 4}.v;
  *out++ = Sum(3, 4).v;
  *out++ = Sum{}.v;
  Sum s = {z + 5};
  *out++ = s.v;
  s = {1, 2, 3};
  *out++ = s.v;
  *out++ = Sum{s}.v;
  *out++ = Only{}.n + Only{1.f, 2.f}.n;
  *out++ = which({1}) * 10 + which(1);
  *out++ = kind({1, 2}) * 10 + kind({1.f});
  *out++ = rows({{1}, {}, {1, 2, 3}});
  *out++ = last({1.5f, 2.5f}) * 2;
  *out++ = digits(1, 2, 3);
  std::initializer_list<Pod> pods = {{1, z}, {3, 4}}, same = pods, none;
  *out++ = same.begin()[1].b + none.size() + (same.begin() == pods.begin());
  for (int i = 0; i < 2; i++) *out++ = last({z, i + 7});
}
