// expect: 2 102 1 2 103 4 5 102 2 2 101
// golden: cpu
struct Moves {
  int v;
  __device__ Moves(int v) : v(v + 1) {}
  Moves(const Moves &) = default;
  __device__ Moves(Moves &&other) : v(other.v + 100) {}
  __device__ operator int() const { return v; }
};
struct Copies {
  int v;
  __device__ Copies(int v) : v(v) {}
  __device__ Copies(const Copies &other) : v(other.v + 100) {}
  Copies(Copies &&) = default;
  __device__ Copies &operator=(const Copies &other) { v = other.v + 100; return *this; }
  Copies &operator=(Copies &&) = default;
};
struct Greedy { int v; template <class T> __device__ Greedy &operator=(T &&other) { v = other.v + 100; return *this; } };
__device__ Copies make(int v) { Copies own(v); return own; }
__device__ Copies again(Copies &other) { return other; }
__global__ void k(int *out) {
  Moves a(1), b(a), c(static_cast<Moves &&>(a));
  out[0] = b.v; out[1] = c.v;
  Copies d(1), e(static_cast<Copies &&>(d)), three(3);
  out[2] = e.v;
  e = Copies(2); out[3] = e.v;
  e = three; out[4] = e.v;
  e = 4; out[5] = e.v;
  out[6] = make(5).v;
  Greedy f{ 1 }, g{ 2 };
  const Greedy h{ 2 };
  f = g; out[7] = f.v;
  f = h; out[8] = f.v;
  f = Greedy{ 2 }; out[9] = f.v;
  out[10] = again(d).v;
}
