// expect: 1
__attribute__((overloadable)) void f(global int *p,read_only image2d_t x){*p=1;}
__attribute__((overloadable)) void f(global int *p,read_only image3d_t x){*p=2;}
kernel void j(global int *o,read_only image2d_t i){ f(o,i); }
kernel void k(global int *o) { o[0]=1; }
