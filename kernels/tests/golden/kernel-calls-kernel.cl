int h(void) { return OUTER.n[2]; }
kernel void first(global int *o) { o[0] = h(); }
kernel void k(global int *out) { first(out); first(out + 1); out[1] += N; }
