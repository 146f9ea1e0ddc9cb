// expect: 3 9
struct F{int n; int v[];};
constant struct F f={3,{1,2,3,4,5,6,7,8}};
constant int t[20000]={9};
kernel void k(global int *o) { constant struct F *p=&f; o[0]=p->v[3]-1; o[1]=t[o[9]]; }
