// expect: 4 6 20 9 5
typedef int *Cursor;
typedef int Row[2];
static const int primes[] = { 2, 3, 5, 20 };
__device__ int grid[2][2] = { { 1, 2 }, { 3, 4 } };
Cursor last(Cursor p, int n) { return p + n - 1; }
static const int *at(const int p[], int i) { return &p[i]; }
int corner(Row *rows) { return rows[1][0] + (*rows)[1]; }
kernel void k(global int *o) {
  int mine[2] = { 5, 6 };
  Cursor a = last(grid[1], 2), b = last(mine, 2);
  o[0] = *a; o[1] = *b; o[2] = *at(primes, 3);
  *last(o, 4) = 9;
  o[4] = corner(grid);
}
