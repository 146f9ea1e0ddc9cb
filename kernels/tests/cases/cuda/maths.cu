// expect: 1414 8000 4 8 4 500 841 540 0 1000 1 3 -250 476 -2326 975 5 0 1
#include <cmath>
#include <math_constants.h>
__global__ void k(int *out) {
  float z = out[63], sine, cosine, whole;
  int exponent;
  *out++ = 1000 * sqrtf(z + 2);
  *out++ = 1000 * pow(z + 2, 3) + 0.5f;
  *out++ = sizeof(std::sqrt(z));
  *out++ = sizeof(sqrt(2));
  *out++ = sizeof(abs(z));
  *out++ = 1000 * rsqrtf(z + 4) + 0.5f;
  __sincosf(z + 1, &sine, &cosine);
  *out++ = 1000 * sine;
  *out++ = 1000 * cosine;
  *out++ = __saturatef(z + CUDART_NAN_F);
  *out++ = 1000 * __saturatef(z + 7);
  *out++ = isinf(z + CUDART_INF_F) && !isnan(z);
  frexpf(z + 5, &exponent);
  *out++ = exponent;
  *out++ = 1000 * modff(z - 2.25f, &whole);
  *out++ = 1000 * erfinvf(z + 0.5f);
  *out++ = 1000 * normcdfinvf(z + 0.01f);
  *out++ = 1000 * normcdff(z + 1.96f);
  *out++ = fmaxf(z + NAN, 5);
  // Fused, this would keep the product's last bit.
  float near = z + 1 + 0x1p-12f;
  *out++ = (__fmul_rn(near, near) - (1 + 0x1p-11f)) * 0x1p24f;
  *out++ = fmaf(near, near, -(1 + 0x1p-11f)) * 0x1p24f;
}
