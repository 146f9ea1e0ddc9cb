// expect: 1
constant int t[100] __attribute__((aligned(256)))={1};
kernel void k(global int *o) { o[0]=t[o[1]]; }
