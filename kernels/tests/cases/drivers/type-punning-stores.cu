// expect: 65537 2 5 9 3 6 127 7
__global__ void k(int *out) {
  int z = out[20];
  unsigned w[2] = {1, 2}; ((unsigned short *)w)[1 + z] = 1; out[0] = w[0];
  float f[4] = {1, 1, 1, 1}; ((int *)f)[z] = 0x40000000; out[1] = f[0];
  __shared__ unsigned s[4]; s[0] = 0; ((unsigned short *)s)[z] = 5; out[2] = s[0];
  __align__(8) float p[2] = {1, 1}; ((unsigned long long *)p)[z] = 0; out[3] = p[1] + 9;
  __align__(16) float q[4] = {1, 1, 1, 1}; ((float4 *)q)[z] = make_float4(2, 3, 4, 5); out[4] = q[1];
  __align__(16) short h[8] = {1}; ((int4 *)h)[z] = make_int4(6, 0, 0, 0); out[5] = h[0];
  out[8] = 0; ((float *)out)[8 + z] = 1.f; out[6] = out[8] >> 23; out[8] = 0;
  out[7] = 7;
}
