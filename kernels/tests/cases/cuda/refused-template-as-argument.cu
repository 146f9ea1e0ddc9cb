// refuse: a template as a template's argument
template <class T> struct Box {};
template <template <class> class C> __device__ int f() { return 1; }
__global__ void k(int *out) { *out = f<Box>(); }
