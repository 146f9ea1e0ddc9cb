// expect: 10 25 -5 105 8 12 49 46 25 11 815 42
typedef int (*Step)(int);
using Visit = void (*)(int &, const int *);
typedef float Scale(float);
__device__ int twice(int v) { return 2 * v; }
__device__ int square(int v) { return v * v; }
__device__ float twice(float v) { return 2 * v + 0.5f; }
template <class T> __device__ T negated(T v) { return -v; }
__device__ void add(int &to, const int *from) { to += *from; }
struct Holder { Step step; int (*other)(int); static __device__ int own(int v) { return v + 100; } };
__device__ Step steps[] = { twice, &square, negated, Holder::own, nullptr };
__constant__ Holder holder = { square, negated<int> };
__device__ int apply(int f(int), int v) { return (*f)(v); }
__device__ int bound(int (&f)(int), int v) { return f(v); }
__device__ Step choose(bool first) { return first ? square : steps[0]; }
template <int (*F)(int)> __device__ int fixed(int v) { return F(v) + 1; }
template <class F> __device__ int any(F f) { return f(6); }
template <class R, class A> __device__ int sizes(R (*)(A)) { return sizeof(R) + sizeof(A); }

__global__ void k(int *out) {
    for (int i = 0; steps[i]; i++) out[i] = steps[i](5);
    out[4] = holder.step(3) + holder.other(1), out[5] = apply(twice, 4) + bound(square, 2);
    out[6] = choose(out[63] == 0)(7), out[7] = fixed<square>(3) + any(square);
    Scale *scale = twice;
    out[8] = 10 * scale(1);
    Visit visit = add;
    int own = 1;
    visit(own, out);
    out[9] = own;
    steps[0] = square;
    out[10] = (steps[0] == steps[1]) + 2 * (steps[2] != square) + 4 * !steps[4] + sizeof(Step) + 100 * sizes(square);
    decltype(square) *again = static_cast<Step>(twice);
    out[11] = again(21);
}
