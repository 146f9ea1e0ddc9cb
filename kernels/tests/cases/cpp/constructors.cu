// expect: 18 60 1 1 116 10 12 1102 9 32
// golden: cpu
struct V {
  int x, y = 5;
  __device__ V() : x(1) {}
  __device__ V(int x, int y) : x(x), y(y) { if (x < 0) return; this->y++; }
  __device__ explicit V(int both) : V(both, both) {}
  __device__ V operator+(const V &o) const { return V(x + o.x, y + o.y); }
  __device__ V &operator*=(int s);
  __device__ V operator-() const { return { -x, -y }; }
  __device__ V &operator++() { x++; return *this; }
  __device__ V operator++(int) { V old = *this; x += 10; return old; }
  __device__ int operator()(int a, int b = 2) const { return x * a + b; }
  __device__ explicit operator bool() const { return x; }
  __device__ static int count() { return limit; }
  __device__ friend int operator%(const V &a, int b) { return a.y % b; }
  static constexpr int limit = 77;
};
__device__ V &V::operator*=(int s) { x *= s; y *= s; return *this; }
class Box {
  V corners[2];
  int &hits;
  int spare[3];
public:
  __device__ Box(int &hits) : hits(hits), spare{ 4, 5 } { corners[1] = V(7); }
  __device__ int width() { hits++; return corners[1].x - corners[0].x + spare[1] + spare[2]; }
  __device__ int width() const { return -1; }
};
struct Counted {
  int copies;
  __device__ Counted() : copies(0) {}
  __device__ Counted(const Counted &other) : copies(other.copies + 1) {}
  __device__ Counted &operator=(const Counted &other) { copies = other.copies + 10; return *this; }
};
__device__ int take(Counted c) { return c.copies; }
struct Metres { float v; __device__ Metres(float v) : v(v) {} __device__ operator float() const { return v; } };
__device__ int half_of(Metres m) { return m / 2; }
struct Pointer { V *v; __device__ V *operator->() { return v; } };
struct Defaults { int a = 3; V v; union { int i = 8; float f; }; };
__global__ void k(int *out) {
  V a, b(2, 3), c = a + b, d[2];
  (c *= 2) *= 3;
  out[0] = c.x; out[1] = c.y; out[2] = (-b).y + d[1].y;
  out[3] = (a++).x; out[4] = (++a).x + a(2) + V::count() + b % 3;
  int hits = 0;
  Box box(hits);
  const Box &seen = box;
  out[5] = box.width() + seen.width(); out[6] = hits + (a ? 10 : 20) + !V(0);
  Counted one, two = one, three = Counted();
  three = two;
  out[7] = take(two) + 100 * three.copies + 10000 * take(Counted());
  out[8] = half_of(9) + Metres(2.5f) * 2;
  Pointer p{ &b };
  Defaults all, some{ 1, { 2, 3 } };
  out[9] = p->y + all.a + all.v.y + all.i + some.v.y + some.i;
}
