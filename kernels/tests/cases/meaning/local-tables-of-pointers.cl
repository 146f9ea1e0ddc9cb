// expect: 98 3 121 6
constant int a[] = { 1, 2 }, b[] = { 3, 4 };
const struct { int n; const int *v; } rows[] = { { 2, (const int[]){ 5, 6 } } };
int pick(int i) { static const char *const words[] = { "no", "yes" }; return words[i][0]; }
kernel void k(global int *o) {
  constant char *names[] = { "a", "b" };
  constant int *both[] = { a, b };
  o[0] = names[1 + o[9]][0]; o[1] = both[1 + o[9]][0]; o[2] = pick(1 + o[9]); o[3] = rows[o[9]].v[1];
}
