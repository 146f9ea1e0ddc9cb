// Classes that own, move, defer and inherit their operators.
// expect: 9 6 12 1 10 1 11 6
struct Vec { float x, y, z; __device__ Vec() = default; __device__ Vec(float a) : x(a), y(a), z(a) {} __device__ Vec operator+(const Vec &o) const { Vec r; r.x = x + o.x; r.y = y + o.y; r.z = z + o.z; return r; } };
class Color : public Vec { public: using Vec::Vec; __device__ Color(const Vec &v) : Vec(v) {} __device__ float lum() const { return x + y + z; } };
class A { protected: int v; typedef int T; __device__ A(int v) : v(v) {} __device__ T get() const { return v; } };
class B : private A { public: __device__ B() : A(3) {} using A::get; __device__ T twice() const { return A::get() * 2 + this->v; } };
template <class D> struct Ops { friend __device__ bool operator!=(const D &a, const D &b) { return !(a == b); } };
struct Id : Ops<Id> { int n; __device__ bool operator==(const Id &o) const { return n == o.n; } };
struct NonCopy { __device__ NonCopy() {} NonCopy(const NonCopy&) = delete; };
struct Lock : NonCopy { int &r; __device__ explicit Lock(int &r) : r(r) { r += 1; } __device__ ~Lock() { r *= 10; } };
struct Uniq { int *p; __device__ Uniq(int *p) : p(p) {} __device__ Uniq(Uniq &&o) : p(o.p) { o.p = nullptr; } __device__ ~Uniq() { if (p) ++*p; } };
__device__ void sink(Uniq u) { Uniq mine(static_cast<Uniq&&>(u)); }
__device__ Uniq mk(int *p, bool b) { Uniq u(p); if (b) return u; return Uniq(nullptr); }
template <class F> struct Defer { F f; __device__ ~Defer() { f(); } };
template <class F> __device__ Defer<F> defer(F f) { return { f }; }
__global__ void k(int *out) {
  Color c = Color(1) + Color(2); out[0] = c.lum();
  c = Vec(2); out[1] = c.lum();
  B b; out[2] = b.get() + b.twice();
  Id i, j; i.n = 1; j.n = 2; out[3] = i != j;
  { Lock l(out[4]); }
  { Uniq u(out + 5); sink(static_cast<Uniq&&>(u)); }
  { Uniq u = mk(out + 6, true); out[6] += 10; }
  { auto d = defer([&] { out[7] += 5; }); out[7] = 1; }
}
