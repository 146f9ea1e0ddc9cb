// expect: 12
#ifdef __CUDACC__
#define KERNEL __global__
#else
#define KERNEL kernel
#endif
KERNEL void k(int *out) { *out = sizeof(float3); }
