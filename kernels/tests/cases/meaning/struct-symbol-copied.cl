// expect: 5 6 1
// rusticl crashes on copying a struct to or from a variable if its address is a cast of a pointer to bytes.
typedef struct { int a, b, c; } Triple;
__device__ Triple first = { 1, 2, 3 }, second = { 4, 5, 6 };
constant Triple rows[] = { { 7, 8, 9 }, { 1, 1, 1 } };
static Triple get(void) { return second; }
kernel void k(global int *o) {
  Triple copy = get(), row = rows[1];
  first = copy;
  o[0] = copy.b; o[1] = first.c; o[2] = row.a;
}
