// expect: 1
enum E{A};
constant int t[300]={1};
__attribute__((overloadable)) int f(constant int *p,enum E x){return 1;}
__attribute__((overloadable)) int f(constant int *p,uint x){return 2;}
kernel void k(global int *o) { enum E e=A; o[0]=f(t,e); }
