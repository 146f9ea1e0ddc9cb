// expect: 0 5 0 0 0 0 0 0 0 4
// An addressed pointer is in the stored form, and keeps its own type.
__device__ global int *gp;
kernel void k(global int*out){ __auto_type p=out; __auto_type pp=&p; gp=p+1; *gp=5; out[9]=sizeof *p; }
