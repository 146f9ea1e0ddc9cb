// expect: 3
kernel void k(global int *o) { signed char c=0; o[0]=_Generic(c, char:1, default:3); }
