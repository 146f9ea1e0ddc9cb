// expect: 0 0 2147483647 0 1 12 0 7 2
// golden: cpu
__device__ unsigned total = 1;
__device__ float set(int &v) { v = 10; return 2.5f; }
__global__ void k(int *out) {
  float f = out[20] + 3.5f;
  unsigned a = 1, b = 1, row[2] = { 1, 1 };
  int i = 0, v = 0;
  a = a - f;
  b -= f;
  out[2] = 1 << 30;
  out[2] *= f + 1;
  row[i++] -= f;
  v += set(v);
  total -= f;
  uint2 pair = make_uint2(1, 1);
  (pair.y -= f) += 7;
  out[0] = a; out[1] = b; out[3] = row[0]; out[4] = i; out[5] = v; out[6] = total; out[7] = pair.y;
  out[8 + threadIdx.x] += 2.9f;
}
