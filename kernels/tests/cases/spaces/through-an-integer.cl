// expect: 0 0 0 0 7 8
int *aligned_up(int *p) { return (int *)(((uintptr_t)p + 15) & ~(uintptr_t)15); }
kernel void k(global int *o) {
  *aligned_up(o + 1) = 7;
  int *p = o;
  size_t address = (size_t)p;
  address += 5 * sizeof(int);
  *(int *)address = 8;
}
