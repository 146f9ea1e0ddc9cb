// expect: 5 42 1
// golden: cpu
__shared__ int row[4];
__global__ void first(int *out) { int end; end = 1; out[0] = end; }
__device__ int own(int v) { __shared__ int slot; slot = v; return slot + 1; }
__device__ int inner(int i) { return row[i]; }
__device__ int outer(int i) { int e1; e1 = i; return inner(e1) + (int)expf(0.0f * i); }
__global__ void k(int *out) {
  int e, f;
  e = 4;
  f = 1;
  row[1] = 41;
  out[0] = own(e); out[1] = outer(f); out[2] = own(expf(out[9])) - 1;
}
