// expect: 7 5 4 6
// golden: cpu
__device__ int global = 5, row[2] = { 3, 4 };
constexpr __device__ int twice(int n) { return 2 * n; }
__global__ void k(int *out) {
  const int three = 3;
  static int sum = three + sizeof(*out), *one = &global, *other = row + 1, called = twice(three);
  out[0] = sum; out[1] = *one; out[2] = *other; out[3] = called;
}
