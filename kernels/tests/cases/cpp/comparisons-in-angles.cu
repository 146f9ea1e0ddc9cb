// expect: 5 1 7
#include <type_traits>
template <int N, class = typename std::enable_if<N < 3>::type> void on_the_host() {}
__device__ int after() { return 5; }
template <int N, bool SMALL = N < 4> __device__ int is_small() { return SMALL; }
template <int N> __device__ typename std::enable_if<N < 4, int>::type only_small() { return 7; }
__global__ void k(int *out) {
  out[0] = after();
  out[1] = is_small<3>();
  out[2] = only_small<2>();
}
