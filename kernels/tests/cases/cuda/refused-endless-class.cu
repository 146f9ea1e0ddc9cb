// refuse: limit
template <int N> struct S { enum { v = S<N + 1>::v }; };
__global__ void k(int *out) { *out = S<0>::v; }
