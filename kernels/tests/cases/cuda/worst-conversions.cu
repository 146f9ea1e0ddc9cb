// expect: 1 2
struct From { __device__ From(int) {} };
__device__ int f(int, int) { return 1; }
__device__ int f(short, long) { return 2; }
template <class T> __device__ int g(const From &, T) { return 1; }
__device__ int g(const unsigned long &, unsigned long long) { return 2; }
__global__ void k(int *out) { short s = 1; out[0] = f(s, s); out[1] = g(1, 2L); }
