// expect: 1
constant int t[100]={1};
kernel void k(global int *o) { int s=0;
#pragma unroll (sizeof(t)/sizeof(t[0]))
for(int i=0;i<100;i++) s+=t[i]; o[0]=s; }
