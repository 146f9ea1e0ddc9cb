// expect: 3 4 5
#define SWAP(a, b) do { __typeof__(a) t = a; a = b; b = t; } while (0)
kernel void k(global int *o) {
  int *a = o, *b = o + 1;
  SWAP(a, b);
  __auto_type c = a + 1;
  *a = 4; *b = 3; *({ int *d = c; d; }) = 5;
}
