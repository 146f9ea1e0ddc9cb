// options: -symbols-no-optimize
// device: gpu
int h(void) { return GAIN * TABLE[1]; }
kernel void first(global int *o) { o[0] = h(); }
kernel void k(global int *out) { first(out); out[1] = N + ITEMS[2]; }
