// options: -Werror
// expect: 3
// The call passes on the regions' extents, in a vector that Clang would warn of.
__device__ int value = 3;
__device__ int *kept = &value;

kernel void inner(global int *out) { *out = *kept; }
kernel void k(global int *out) { inner(out); }
