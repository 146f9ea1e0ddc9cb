// expect: 2 10 12 343 0 6 0 8 4 9 0
#include <array>
#include <utility>
struct Pod { int v; };
__global__ void k(int *out) {
  auto f = +[](int x) { return x + 1; };
  *out++ = f(1);
  f = +[](int x) { return x * 5; };
  *out++ = f(2);
  int all[2] = {3, 4};
  *out++ = sizeof(+all) + (+all)[1];
  int a = 1, b = 2, c = 3, d = 4;
  std::pair<int &, int &> left(a, b), right(c, d);
  left = right;
  c = 9;
  *out++ = a * 100 + b * 10 + left.first;
  std::pair<int, int> p;
  *out++ = p.first + p.second;
  p = {5, 6};
  *out++ = p.second;
  p = {};
  *out++ = p.second;
  *out++ = (Pod{1} = Pod{8}).v;
  std::array<int, 0> none{};
  for (int v : none) a += v;
  *out++ = a + none.size() + (none.begin() == none.end());
  for (int v : {1, 2, 3}) a += v;
  *out++ = a;
}
