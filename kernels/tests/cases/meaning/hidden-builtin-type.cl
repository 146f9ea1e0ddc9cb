// expect: 2
constant unsigned t[]={2};
kernel void k(global int *o) { int uint=0; constant unsigned *p=t; o[0]=p[uint]; }
