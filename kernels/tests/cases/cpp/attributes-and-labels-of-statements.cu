// expect: 0 2 11 11 4 0 7
// golden: cpu
template <bool B> __device__ void set(int *out) { if constexpr (B) [[likely]] { out[0] = 1; } out[1] = 2; }
constexpr __device__ int f(int n) {
  [[maybe_unused]] int step = 10;
  if (n < 0) [[unlikely]] { return 0; }
  n += step;
  [[likely]] return n;
}
__global__ void k(int *out) {
  set<false>(out);
  const int known = f(1);
  char room[f(-1) + 4];
  out[2] = known; out[3] = f(out[9] + 1); out[4] = sizeof room;
  switch (out[9] + 5) { case 5: if (out[9]) case 1: named: case 2: out[5] = 1; }
  switch (out[9] + 1) { case 0: [[fallthrough]]; case 1: [[likely]] default: out[6] = 7; }
}
