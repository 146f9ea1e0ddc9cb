// expect: 5
// options: -Werror
__device__ int cell = 5, *aim;
kernel void k(global int *o) { aim = &cell; o[0] = *aim; }
