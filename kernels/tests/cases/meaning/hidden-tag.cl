// expect: 2
typedef struct S {int a,b;} T;
constant T t[]={{1,2}};
kernel void k(global int *o) { struct S {int b,a;}; constant T *p=t; o[0]=p->b; }
