// expect: 1024 31743 64511 5120 14336 1 31744 32256 32000 11 3 5 -13 -4 16 4 128 32639 65407 15360 16128 1 32640 32704 32672 8 2 4 -125 -37 128 38 0 127
// The values are from the PTX of nvcc 13.
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __device__ void list(int *&out) {
  typedef cuda::std::numeric_limits<T> Limits;
  T values[] = { Limits::min(), Limits::max(), Limits::lowest(), Limits::epsilon(), Limits::round_error(), Limits::denorm_min(),
                 Limits::infinity(), Limits::quiet_NaN(), Limits::signaling_NaN() };
  for (T value : values) *out++ = cuda::std::bit_cast<unsigned short>(value);
  for (int count : { Limits::digits, Limits::digits10, Limits::max_digits10, Limits::min_exponent, Limits::min_exponent10,
                     Limits::max_exponent, Limits::max_exponent10 }) *out++ = count;
}
__global__ void k(int *out) {
  list<half>(out);
  list<nv_bfloat16>(out);
  *out++ = __half_as_ushort(std::numeric_limits<half>::max());
  *out++ = cuda::std::numeric_limits<const signed char>::max();
}
