// Host code that chooses instantiations of kernel templates in many ways.
#include <vector>
#include <cuda_runtime.h>

const int WIDTH = 1;
struct Scale { int s; };
__device__ int table[4];

namespace app {
struct AlongX { static const int step = 1; };
struct AlongY { static const int step = 2; };
struct Scale { int s; };
template <class D, class S> __global__ void project(int *out, S by) { *out = D::step * by.s; }
void host(int *out) { project<AlongX><<<1, 1>>>(out, Scale{1}); }
}

template <int N, class T = short> __global__ void fill(T *out) { *out = N; }
template <class T> __global__ void add(T *out, T more) { *out += more; }
template <class T> __global__ void add(T *out) { *out += 1; }
template <class F> __global__ void apply(F f) { f(); }
template <int I> __global__ void careless() { table[I] = table[0] / 0; }

template <int N> void run(float *data, cudaStream_t stream);
template <int N> void run(float *data, cudaStream_t stream) {
    if constexpr (N > 20) fill<N><<<dim3(1), 1, 0, stream>>>(data + 1);
    else fill<-N><<<1, 1>>>(data);
    run<N - 10>(data, stream);
}
template <> void run<10>(float *, cudaStream_t) {}

class Solver {
    long *cells;
    std::vector<int> sizes;
    static const int DEPTH = 6;
    void step();
    void start() { fill<DEPTH, long><<<1, sizes.size() >> 1>>>(cells); }
};
void Solver::step() { fill<DEPTH + 1, long> << <1, 1 >> > (cells); }

template <class T> struct Field { T *values; void clear(); };
template <class T> void Field<T>::clear() { fill<0><<<1, 1>>>(values); }
template struct Field<char>;

unsigned *total;
void sum() { fill<8><<<1, 1>>>(total); }

int main(int argc, char **argv) {
    int *out = (int *)malloc(4), count = atoi(argv[1]);
    fill<WIDTH><<<1, 1>>>(out);
    for (int i = 0; i < count; i++) {
        constexpr int WIDTH = 2;
        typedef unsigned char Byte;
        switch (i) { case 0: fill<WIDTH * 2><<<1, 1>>>((Byte *)out); }
    }
    try { add<<<1, 1>>>(out, count); } catch (...) {}
    cudaLaunchKernel((void *)app::project<app::AlongY, Scale>, 1, 1, nullptr, 0, 0);
    run<30>(nullptr, 0);

    // Neither is `fill<9, short>` or the like.
    fill<9><<<1, 1>>>(thrust::raw_pointer_cast(out));
    apply<<<1, 1>>>([=] __device__() { *out = 1; });
}
