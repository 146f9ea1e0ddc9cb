// expect: 3 4 8 120 5 3
constexpr __device__ int by_case(int n) { switch (n) { case 1: return 3; case 2: n += 5; case 3: n++; break; default: return 4; } return n; }
constexpr __device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr __device__ void raise(int &n, const int &by) { n += by; }
constexpr __device__ int raised(int n) { for (int i = 0; i < 3; i++) { if (i == 1) continue; raise(n, i + 1); } return n; }
// The device could not run the branch that no constant takes.
constexpr int checked_log2(int n) { if (n <= 0) throw 1; int bits = 0; while (n /= 2) bits++; return bits; }
template <int N> struct Number { static constexpr int value = N; };
__global__ void k(int *out) {
  out[0] = Number<by_case(1)>::value;
  out[1] = Number<by_case(9)>::value;
  out[2] = Number<by_case(2)>::value;
  out[3] = Number<factorial(5)>::value;
  out[4] = Number<raised(1)>::value;
  out[5] = Number<checked_log2(9)>::value;
}
