// expect: 1
#include <cuda_fp16.h>
#include <functional>
#include "thrust/sort.h"
struct Base { virtual int f(); };
struct Derived : Base { __device__ int g() { return [] { return 1; }(); } };
template <class... All> __device__ int many(All... all) { return (all + ...); }
__device__ int (*chosen)(int);
__device__ int again(int n) { return n ? again(n - 1) : 0; }
__device__ __half operator+(__half a, __half b);
__device__ int one(__half) { return 2; }
__device__ int one(int) { return 1; }
std::function<void(int)> callback = [](int a) { if (a < 1) throw u8"a"; }, other;
int host(int a) try { return a; } catch (...) { return 0; }
MACRO_OF_A_SKIPPED_HEADER(x)
__global__ void k(int *out) { *out = one('a'); }
