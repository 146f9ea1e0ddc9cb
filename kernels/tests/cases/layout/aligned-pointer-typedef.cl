// expect: 16
typedef constant int *P __attribute__((aligned(16)));
struct S{char c; P p;};
kernel void k(global int *o) { o[0]=__builtin_offsetof(struct S,p); }
