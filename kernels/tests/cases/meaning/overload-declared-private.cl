// expect: 1
__attribute__((overloadable)) int f(private int *p);
__attribute__((overloadable)) int f(int *p){return *p;}
kernel void k(global int *o) { int m=1; o[0]=f(&m); }
