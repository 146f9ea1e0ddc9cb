// expect: 0
// host: a=2 b=3 c=4 d=5 e=6 f=7 g=8
__device__ int a, b, c, d, e, f, g;
kernel void k(global int *o) {
  _Generic(1, int: a, default: o[1]) = 2;
  __builtin_choose_expr(1, b, o[1]) = 3;
  (__extension__ c) = 4;
  0[&d] = 5;
  *(o[9] ? o : &e) = 6;
  *(__INT32_TYPE__ global *)&f = 7;
  ({ (((g))) += 8; });
}
