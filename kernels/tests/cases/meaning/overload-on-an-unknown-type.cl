// expect: 1 2
constant int t[300]={1};
__attribute__((overloadable)) int f(constant int *p,int x){return 1;}
__attribute__((overloadable)) int f(constant int *p,float x){return 2;}
kernel void k(global int *o) { o[0]=f(t,__builtin_popcount(3)); o[1]=f(t,__builtin_fabsf(1.0f)); }
