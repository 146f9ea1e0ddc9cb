struct S { int COUNT; int x[2]; } __attribute__((aligned(16)));
#define LARGER(a, b) ({ __typeof__((a) + 0) x = (a); __typeof__((b) + 0) COUNT = (b); x > COUNT ? x : COUNT; })
kernel void k(global int *out) {
  out[0] = LARGER(1, TABLE[0]) + x;
  out[1] = __builtin_offsetof(struct S, x[1]) + COUNT;
  struct S s = { COUNT: x, x: { [1] = COUNT } };
  out[2] = s.COUNT + s.x[1];
  int v __attribute__((aligned(sizeof(TABLE)))) = aligned;
  out[3] = v ?: x;
  __extension__ int TABLE = 4;
  out[4] = TABLE + ((struct S){ .COUNT = x }).COUNT;
  out[5] = ({ __label__ GRID; goto GRID; GRID: GRID[1][0]; });
  switch (x) { case 1 ... 5: out[6] = COUNT; }
  out[7] = _Generic(1, float: 0, default: COUNT);
}
