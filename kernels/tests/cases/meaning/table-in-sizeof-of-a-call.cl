// expect: 4
constant int t[]={1,2};
int f(constant int *p){return *p;}
kernel void k(global int *o) { o[0]=sizeof(f(t)); }
