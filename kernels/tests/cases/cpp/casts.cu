// expect: 10 10 1 6 0 -5 9 2 5 4 2147483647 8
// golden: cpu
#include <cmath>
#include <limits>
struct Pair { int x, y; };
enum Letter { A, B };
template <class T> __device__ T mean(T a, T b) { return T(a + b) / 2; }
__global__ void k(int *out) {
  int a = out[63] + 2, b = a + 1, row[] = { 1, 2 }, *at = row, **handle = &at;
  Pair first = { 1, 2 }, second = { 3, 4 };
  out[0] = int(a + b) * 2;
  out[1] = static_cast<int>(a + b) * 2;
  out[2] = Pair(a ? first : second).x;
  out[3] = bool(a < b) + 5;
  out[4] = static_cast<Letter>(a & 2) == B;
  out[5] = -float(1.0f * a + b);
  static_cast<int &>(a ? a : b) = 9;
  out[6] = a;
  out[7] = 10 - long(5L + b);
  out[8] = (mean<int>)(a, 1);
  out[9] = (int(*++at));
  out[9] += (int(**handle));
  out[10] = (std::numeric_limits<int>::max)();
  out[11] = ldexp(1, b);
}
