// expect: 5
struct __attribute__((packed)) S;
struct S{char c;int i;};
__device__ int n=sizeof(struct S);
kernel void k(global int *o) { o[0]=n; }
