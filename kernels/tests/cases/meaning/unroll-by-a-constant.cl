// expect: 4
constant int N=4;
kernel void k(global int *o) { int s=0; constant int *p=&N;
#pragma unroll N
for(int i=0;i<*p;i++) s++; o[0]=s; }
