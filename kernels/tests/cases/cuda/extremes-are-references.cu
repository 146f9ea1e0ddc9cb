// expect: 9 1 1 3 7 4 5 2 8 3 12 1 1 6 20 60
#include <algorithm>
struct Key { int key, payload; __host__ __device__ bool operator<(const Key &other) const { return key < other.key; } };
__device__ int twice(const int &value) { return 2 * value; }
__device__ int after_a_change(const int &value, int *changed) { *changed = 20; return value; }
__device__ int sum(const int &first, int second) { return first + second; }
constexpr __device__ int bounded(int n) { return std::clamp(n * n, 0, std::max(n, 8)); }
__device__ Key keys[2] = { { 1, 4 }, { 1, 5 } };
__global__ void k(int *out) {
  __shared__ int shared[1];
  int a = 1 + out[63], b = 2, calls = 0;
  const int &larger = std::max(a, b);
  b = 9;
  out[0] = larger;
  out[1] = &std::min(a, b) == &a;
  out[2] = &std::clamp(b, a, a) == &a;
  // These are in different address spaces.
  shared[0] = 7;
  out[3] = std::min(out[0], 3);
  out[4] = std::max(std::min(out[threadIdx.x], shared[0]), a);
  Key own = { 0, 2 };
  out[5] = std::max(keys[0], keys[1]).payload;
  out[6] = std::min(keys[1], keys[0]).payload;
  Key least = std::min(keys[0], own);
  out[7] = least.payload;
  int row[bounded(3)];
  out[8] = sizeof row / sizeof *row;
  out[9] = std::clamp<int>(out[calls++] + 0.5f, ++a, 3);
  out[10] = twice(std::min(out[0], 6));
  out[11] = calls;
  out[12] = std::min(true, a > 0);
  out[13] = twice(a > 0 ? out[3] : b);
  out[14] = after_a_change(std::max(a, b), &b);
  out[15] = sum(std::max(a, b), b = 30);
}
