// refuse: goes past its size
struct F{int n; int v[];};
__device__ struct F f={3,{1,2,3}};
__device__ int z;
kernel void k(global int *o) { o[0]=f.v[2]; o[1]=z; }
