// expect: 1
#define BAD ((void*)-1)
kernel void k(global int *o) { int *p=o; if(!o[1]) p=BAD; o[0]= !(p!=BAD); }
