// Tables of derived classes and of functions, made before any kernel runs.
// expect: 8643 109 26 17 33 12 6 120 9
struct P { int a; float b; };
struct Q : P { short c; };
__device__ Q table[3] = { { {1, 2.f}, 3 }, { 4, 5.f, 6 } };
struct E {};
struct R : E { int x; };
__constant__ R rs[2] = { { {}, 7 }, { {}, 8 } };
typedef int (*Op)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int mul(int a, int b) { return a * b; }
struct Entry { const char *name; Op op; };
__device__ const Entry entries[] = { { "add", add }, { "mul", mul } };
struct Calc { Op op; __device__ int run(int a) { return op(a, a) + this->op(1, 1); } };
__device__ int (*raw[2])(int, int) = { add, mul };
template <class T, int N> struct Arr { T d[N]; __device__ constexpr T &operator[](int i) { return d[i]; } __device__ constexpr const T &operator[](int i) const { return d[i]; } __device__ constexpr int size() const { return N; } __device__ T *begin() { return d; } __device__ T *end() { return d + N; } };
__device__ constexpr Arr<int, 4> mk() { Arr<int, 4> a{}; for (int i = 0; i < a.size(); i++) a[i] = i * 3; return a; }
__device__ constexpr auto lut = mk();
__global__ void k(int *out) {
  out[0] = table[0].c + table[1].a * 10 + table[1].c * 100 + rs[1].x * 1000;
  out[1] = entries[1].op(3, 4) + entries[0].name[0];
  Calc c{ mul }; out[2] = c.run(5);
  out[3] = raw[out[63]](2, 5) + (*raw[1])(2, 5);
  int buf[lut[2]]; out[4] = sizeof buf + lut[out[63] + 3];
  Arr<int, 3> a = { 1, 2, 3 }; for (auto &v : a) v *= 2; for (int v : a) out[5] += v;
  P *p = &table[1]; out[6] = static_cast<Q *>(p)->c;
  auto fact = [](int n) { int r = 1; while (n) r *= n--; return r; }; out[7] = fact(5);
  int n = 3; auto l = [n](int a = 2) noexcept -> long { return a * n; }; out[8] = l() + l(1);
}
