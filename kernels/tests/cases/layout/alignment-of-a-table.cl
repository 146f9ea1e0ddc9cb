// expect: 1 1 1
struct __attribute__((packed)) S{char c;int i;};
constant struct S s={1,2};
constant int v __attribute__((aligned(64)))=1;
constant int t[100]={__alignof__(v),__alignof__(s.i)};
kernel void k(global int *o) { constant int *p=t; o[0]=p[0]==64; o[1]=p[1]==1; constant int *q=&v; o[2]=__alignof__(v)==64; }
