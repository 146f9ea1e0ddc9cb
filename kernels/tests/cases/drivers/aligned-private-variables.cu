// expect: 0 0 0 0 0 2 5 262147 327686 33 8 16
// Each array of bytes pushes the next variable out of line, on a driver that ignores attributes.
struct __align__(16) Wide { char c[3]; };
struct __align__(4) Pair { short x, y; };
struct __align__(4) Bytes { char c[7]; };
__device__ int word(Pair pair, int zero) {
  char gap[1];
  gap[zero] = 0;
  return ((int *)&pair)[zero] + gap[zero];
}
__device__ Bytes bumped(Bytes bytes, int at) {
  bytes.c[at]++;
  return bytes;
}
__global__ void k(int *out) {
  int zero = out[60], also = out[61];
  char a[3]; a[zero] = 1;
  Wide wide; wide.c[zero] = 2;
  char b[3]; b[zero] = 1;
  Pair pairs[] = {{3, 4}, {6, 5}}, *first = pairs, one = pairs[zero];
  char c[1]; c[zero] = 1;
  __align__(16) char buffer[16], text[] = "ab";
  char d[3]; d[zero] = 1;
  const Bytes bytes = {{1, 2, 3, 4, 5, 6, 7}};
  char e[1]; e[zero] = 1;
  *out++ = (size_t)&wide % 16;
  *out++ = (size_t)first % 4 + (size_t)&one % 4;
  *out++ = (size_t)buffer % 16 + (size_t)text % 16;
  *out++ = (size_t)&bytes % 4;
  for (Wide own = wide; own.c[zero]; own.c[zero]--) *out += (size_t)&own % 16;
  out++;
  *(int4 *)buffer = make_int4(1, 2, 3, 4);
  *out++ = buffer[4 + zero];
  *out++ = a[also] + b[also] + c[also] + d[also] + e[also];
  *out++ = ((int *)&one)[zero];
  *out++ = word(pairs[1 + zero], zero);
  Bytes more = bumped(bumped(bytes, zero), 6 + zero);
  *out++ = more.c[also] * 10 + more.c[4 + also] + more.c[6 + also];
  *out++ = sizeof pairs;
  *out++ = sizeof wide + text[zero] - 'a';
}
