// expect: 0 1 1 1 0
int same(const int *a, const int *b) { return a == b; }
int differ(const int *a, const int *b) { return a != b; }
kernel void k(global int *o) {
  int mine[1] = { 0 };
  local int tile[1];
  int *none = o[9] ? o : 0, *nothing = o[9] ? mine : 0;
  o[0] = same(o, mine); o[1] = same(o, o); o[2] = differ(tile, mine); o[3] = same(none, nothing); o[4] = differ(none, nothing);
}
