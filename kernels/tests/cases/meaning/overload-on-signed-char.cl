// expect: 1
__attribute__((overloadable)) int f(global int *p,int x){return 1;}
__attribute__((overloadable)) int f(global int *p,char x){return 2;}
kernel void k(global int *o) { signed char e=0; o[0]=f(o,e); }
