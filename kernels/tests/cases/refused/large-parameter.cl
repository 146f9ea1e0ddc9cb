// refuse: the parameters of the kernel `large` take too many bytes
typedef struct { int values[1 << 20]; } Large;
__device__ int total;
kernel void large(Large given) { total = given.values[0]; }
kernel void k(global int *o) { o[0] = total; }
