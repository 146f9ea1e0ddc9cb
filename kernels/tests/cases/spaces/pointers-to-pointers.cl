// expect: 2 6 1 5 2 6
void advance(const int **cursor) { ++*cursor; }
void swap(void *a, void *b) { const int *t = *(const int **)a; *(const int **)a = *(const int **)b; *(const int **)b = t; }
__device__ int cells[2] = { 1, 2 };
kernel void k(global int *o) {
  int mine[2] = { 5, 6 };
  const int *g = cells, *p = mine, *rows[2] = { cells, cells + 1 };
  advance(&g); advance(&p);
  o[0] = *g; o[1] = *p; o[2] = *rows[0]; o[3] = p[-1];
  swap(rows, rows + 1);
  o[4] = *rows[0];
  int (*whole)[2] = &mine;
  o[5] = (*whole)[1];
}
