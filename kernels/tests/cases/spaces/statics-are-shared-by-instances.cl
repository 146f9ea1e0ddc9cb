// expect: 1 2 3
// host: calls=3
int count(const int *p) { static int calls; return ++calls + *p; }
kernel void k(global int *o) { int zero = 0; local int tile; tile = 0; o[0] = count(o + 9); o[1] = count(&zero); o[2] = count(&tile); }
