// expect: 16
typedef int *P __attribute__((aligned(16)));
struct S{char c; P p;};
kernel void k(global int *o) { struct S s={0,o}; o[0]=(char*)&s.p-(char*)&s; }
