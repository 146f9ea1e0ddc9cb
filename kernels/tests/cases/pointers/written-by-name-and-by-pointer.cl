// expect: 2 6
// host: n=7
__device__ int n = 1;
__device__ int *alias = &n;
kernel void k(global int *o) {
    n = 1;
    *alias += 1;
    o[0] = n;
    n = 6;
    o[1] = (*alias)++;
}
