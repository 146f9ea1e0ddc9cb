// expect: -1 0 -1 -1 0 1 3 16 2143289344 2143289344 2143289344 2143289349 1 -2147483648 16785409 1064768999 1
// golden: cpu
#include <limits>
template <int BITS> struct Mask { static const unsigned value = (1u << BITS) - 1; };
__device__ float missing = NAN;
__constant__ float row[2] = { 0, nanf("") };
const float table[2] = { nanf("5"), NAN };
__global__ void k(int *out) {
  unsigned n = 32 + out[63];
  int zero = out[63], i = 0, values[2] = { 7, 3 };
  out[0] = (1u << n) - 1;
  out[1] = (5u + zero) >> n;
  out[2] = (zero - 8) >> n;
  out[3] = Mask<32>::value;
  values[i++] <<= n;
  out[4] = values[0];
  out[5] = i;
  out[6] = values[1];
  // These counts are in range, so they cost nothing.
  out[7] = 1 << (n & 31) << n % 32 << 4;
  out[8] = __float_as_int(missing);
  out[9] = __float_as_int(row[1]);
  out[10] = __float_as_int(table[1 + zero]);
  out[11] = __float_as_int(table[zero]);
  out[12] = isnan(std::numeric_limits<float>::quiet_NaN());
  out[13] = (long long)missing >> 32;
  out[14] = pow(4097.0f + zero, 2) + 0.5;
  out[15] = __float_as_int(__frsqrt_rn(__int_as_float(1065969430 + zero)));
  out[16] = abs(__float_as_int(normcdff(__int_as_float(-1052397435 + zero))) - 99718857) <= 6;
}
