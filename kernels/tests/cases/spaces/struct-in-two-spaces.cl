// expect: 7 11 3 18
typedef struct { const int *data; int n; } Span;
typedef struct { Span left, right; } Pair;
__device__ int cells[2] = { 3, 4 };
int sum(Span s);
Span tail(Span s) { s.data++; s.n--; return s; }
int both(const Pair *p) { return sum(p->left) + sum(p->right); }
kernel void k(global int *o) {
  int mine[2] = { 5, 6 };
  local int tile[2];
  tile[0] = 1; tile[1] = 3;
  Span a = { cells, 2 }, b = { .n = 2, .data = mine };
  Pair p = { a, b };
  o[0] = sum(a); o[1] = sum(b); o[2] = sum(tail((Span){ tile, 2 })); o[3] = both(&p);
}
int sum(Span s) { int total = 0; for (int i = 0; i < s.n; i++) total += s.data[i]; return total; }
