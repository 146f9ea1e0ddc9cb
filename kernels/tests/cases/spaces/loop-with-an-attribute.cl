// expect: 3
kernel void k(global int *o) { int m[3]={1,1,1}; int s=0; if(o[3]==0) __attribute__((opencl_unroll_hint)) for(int *a=o,i=0;i<3;i++) s+=m[i]+a[5]; else s=9; o[0]=s; }
