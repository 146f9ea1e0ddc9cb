float weigh(Pair pair) { return pair.a * pair.b.w; }
kernel void k(global float *out, Pair extra) {
  global Pair *second = &PAIRS[1];
  second->b.xy = OUTER.p.b.zw;
  *out = weigh(*second) + weigh(extra);
}
