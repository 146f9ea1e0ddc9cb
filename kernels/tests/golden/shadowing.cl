typedef struct { int N; } Holder;
int parameter(int N) { return N + ZERO; }
kernel void k(global int *out) {
  Holder holder = { .N = N };
  for (int N = 0; N < 2; N++) out[N] = holder.N;
  { enum { ZERO = 3 }; out[2] = ZERO; }
  goto N;
N: out[3] = parameter(N);
}
