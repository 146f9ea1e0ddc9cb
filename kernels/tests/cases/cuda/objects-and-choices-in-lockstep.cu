// expect: 32 64 3 1 5 7 2 1 4 6
// items: 64
// What is made in place or chosen, beside barriers and warps. The last two copies pass over a constructor template.
#include <algorithm>
#include <type_traits>
struct V { float x, y; __device__ V(float x = 0, float y = 0) : x(x), y(y) {} __device__ float sum() const { return x + y; } };
struct Ray { V o, d; int n[3]; };
__device__ Ray make(int i) { return { V(i, 1), V(2, 3) }; }
__device__ V pick(bool b) { return b ? V(1, 2) : V(3, 4); }
struct Variadic { int v; __device__ Variadic() : v(4) {} template <class... A> __device__ Variadic(int, A... a) : v(0) {} };
struct Conv { int v; __device__ Conv() : v(6) {} template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> __device__ Conv(T &&t) : v(t) {} };
__global__ void k(int *out) {
  __shared__ int s[64];
  int t = threadIdx.x, n = 6 + out[63];
  s[t] = 1;
  for (int d = std::min(1 << n, 64) >> 1; d; d >>= n - 5) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
  __syncthreads();
  if (t >= 32) return;
  Ray rays[2] = { make(2), { V(__shfl_sync(~0u, t, 5), 0), {} } };
  int c = std::max(__popc(__ballot_sync(~0u, 1)), 3);
  if (t) return;
  out[0] = c; out[1] = s[0]; out[2] = make(2).o.sum(); out[3] = make_float4(1,2,3,4).x; out[4] = rays[1].o.x; out[5] = pick(false).sum();
  const float &lane = make_float2(1, 2).y; out[6] = lane; out[7] = make(0).n[1] + 1;
  Variadic a; Variadic b = a; out[8] = b.v;
  Conv e; Conv f = e; out[9] = f.v;
}
