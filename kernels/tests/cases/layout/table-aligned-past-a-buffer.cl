// expect: 1 2 256
constant int t[100] __attribute__((aligned(256))) = { 1 };
constant uchar large[70000] __attribute__((aligned(4096))) = { 2 };
int first(constant uchar *p) { return *p; }
kernel void k(global int *o) { o[0] = t[o[9]]; o[1] = first(large); o[2] = __alignof__(t); }
