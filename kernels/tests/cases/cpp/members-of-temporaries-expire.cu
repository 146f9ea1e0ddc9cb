// expect: 1 1 1 1 1 2 3
#include <type_traits>
#include <utility>
struct Moved { int by; __device__ Moved() : by(1) {} __host__ __device__ Moved(Moved &&) : by(2) {} __host__ __device__ void operator=(Moved &&) { by = 3; } };
struct Whole { int number, row[2]; struct { float real; } inner; Moved moved; };
__device__ Whole make();
__global__ void k(int *out) {
  out[0] = std::is_same_v<decltype((make().number)), int &&>;
  out[1] = std::is_same_v<decltype(make().number), int>;
  out[2] = std::is_same_v<decltype((make().inner.real)), float &&>;
  out[3] = std::is_same_v<decltype((make().row)), int (&&)[2]>;
  out[4] = std::is_same_v<decltype((make().number + 1)), int>;
  Moved taken = Whole{}.moved;
  out[5] = taken.by;
  Moved other;
  std::swap(taken, other);
  out[6] = other.by;
}
