// expect: 394 25 63 1111 26 32770 43 10 3 1016
// golden: cpu
#include <cstddef>
#include <cstdint>
#include <limits>
constexpr __device__ int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
constexpr __device__ unsigned above(unsigned n) { unsigned p = 1; for (int i = 0; p < n; ++i) { if (i > 30) break; p <<= 1; } return p; }
constexpr int SIZE = factorial(4) + above(5);
const float THIRD = 1.0 / 3;
enum Plain { zero, one, many = one + 9 };
enum class Small : unsigned char { low = 1, high = 255 };
enum Wide { big = 0x80000000 };
struct Empty {};
struct alignas(32) Spaced { char c; };
#pragma pack(push, 2)
struct Packed { char c; int i; };
#pragma pack(pop)
struct Mixed { char c; long long l; Packed p[2]; bool b; Small s; };
static_assert(sizeof(Mixed) == 32, "as on the host");
__device__ int table[SIZE] = { factorial(3), sizeof(Mixed) };
__device__ const char name[] = "a\tb" R"x("\)x";
__device__ int next() { static int calls = 40; static const int steps[] = { 1, 2 }; return calls += steps[calls & 1]; }
__global__ void k(int *out) {
  int row[above(SIZE + 1)];
  Plain plain = (Plain)out[63];
  Small small = static_cast<Small>(out[63] + 255);
  Mixed mixed = { 1, 2, { { 3, 4 }, { 5, 6 } } };
  out[0] = sizeof row + table[0] + table[1] + 300 * THIRD;
  out[1] = (plain - 1 < 0) + 2 * (small == Small::high) + 4 * (big > 0) + 8 * sizeof small + many;
  out[2] = sizeof(Empty) + alignof(Spaced) + offsetof(Mixed, p[1].i) + mixed.p[1].i;
  out[3] = sizeof(true) + sizeof(1 == 1) + sizeof(1LL) + sizeof name + name[4] + 1'000 + 0b11;
  out[4] = (-1 < 1u) + 2 * (-1L < 1u) + 4 * (-1LL < 1UL) + 8 * (0xffffffff > 0) + 16 * (uint8_t(300) == 44);
  out[5] = std::numeric_limits<short>::max() + (std::numeric_limits<float>::lowest() < 0) + (bool)0.5f + bool(out[63] + 256);
  next();
  out[6] = next();
  switch (int chosen = out[63] + many) { case zero: case one: int unused; out[7] = 1; break; case many: out[7] = chosen; default:; }
  if (int *none = nullptr) out[8] = 1; else if (float f = out[63] + 0.5f; not (f < 0)) out[8] = f ? 2 + (none == NULL) : 0;
  union { float f; int i; };
  f = 1;
  out[9] = i >> 20;
}
