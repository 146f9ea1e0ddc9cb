// expect: 8 8 3
typedef struct { int *where; } Link;
int follow(void *context) { return *((Link *)context)->where; }
void copy(void *to, const void *from, int n) { while (n--) ((char *)to)[n] = ((const char *)from)[n]; }
__device__ int cell = 8;
kernel void k(global int *o) {
  Link a = { &cell }, b;
  int three = 3;
  copy(&b, &a, sizeof a);
  o[0] = follow(&a); o[1] = *b.where;
  copy(o + 2, &three, sizeof three);
}
