// expect: 2 9 3
const int defaults[] = { 1, 2 };
__device__ int custom[] = { 8, 9 };
int first(global const int *p) { return *p; }
kernel void k(global int *o) {
  for (int i = 0; i < 2; i++) { const int *p = i ? custom : defaults; o[i] = p[1]; }
  o[2] = first(defaults) + 2;
}
