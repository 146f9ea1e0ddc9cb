// expect: 2
struct S {int a,b;};
constant struct S t[]={{1,2}};
constant struct S *constant r[]={t};
kernel void k(global int *o) { struct S {int b,a;}; o[0]=r[0]->b; }
