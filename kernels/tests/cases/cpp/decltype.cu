// expect: 2 1 7 9 1 1 1 1 1 1 1 1 1 1 1 1
template <class A, class B> struct Same { static const int v = 0; };
template <class A> struct Same<A, A> { static const int v = 1; };
struct S { int a, b; };
struct Holds { int &r; };
__device__ int which(int &) { return 1; }
__device__ int which(int &&) { return 2; }
__device__ int &&moved(int &v) { return static_cast<int &&>(v); }
template <class T> __device__ int pass(T &&x) { return which(static_cast<decltype(x)>(x)); }
__global__ void k(int *out) {
  S s = { 1, 2 }, *p = &s;
  const S fixed = s;
  Holds holds = { s.a };
  out[0] = pass(3); out[1] = pass(s.a);
  decltype(out[20] ? s.a : s.b) first = s.a;
  decltype(++s.b) second = s.b;
  first = 7; second = 9;
  out[2] = s.a; out[3] = s.b;
  out[4] = Same<decltype(p->a), int>::v;
  out[5] = Same<decltype((p->a)), int &>::v;
  out[6] = Same<decltype(fixed.a), int>::v;
  out[7] = Same<decltype((fixed.a)), const int &>::v;
  out[8] = Same<decltype(holds.r), int &>::v;
  out[9] = Same<decltype(moved(s.a)), int &&>::v;
  out[10] = Same<decltype(*p), S &>::v;
  out[11] = Same<decltype(s.a = s.b), int &>::v;
  out[12] = Same<decltype((long)first), long>::v;
  out[13] = Same<decltype(S::a), int>::v;
  out[14] = Same<decltype((*p).a), int>::v;
  out[15] = Same<decltype(first), int &>::v;
}
