// expect: 5 0 1
__global__ void k(int *out) {
  int index = 0;
  asm("mov.b32 %0, 1; mov.b32 %1, 5;" : "=r"(index), "=r"(out[index]));
  out[2] = index;
}
