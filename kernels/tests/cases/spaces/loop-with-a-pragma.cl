// expect: 3
kernel void k(global int *o) { int m[3]={1,1,1}; int s=0; 
#pragma unroll
for(int *a=o,*b=m,i=0;i<3;i++) s+=b[i]+a[5]; o[0]=s; }
