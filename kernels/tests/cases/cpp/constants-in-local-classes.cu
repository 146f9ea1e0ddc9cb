// expect: 3 13
constexpr __device__ int f(int n) {
  constexpr int c = 3;
  struct Local {
    static constexpr __device__ int alone() { return c; }
    static constexpr __device__ int plus(int x, int y) { return c + x + y; }
  };
  return n ? Local::plus(n, 0) : Local::alone();
}
__global__ void k(int *out) { char a[f(0)], b[f(10)]; out[0] = sizeof a; out[1] = sizeof b; }
