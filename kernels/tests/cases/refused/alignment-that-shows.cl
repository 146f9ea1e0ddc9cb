// refuse: asks for more than the 128 bytes of alignment
__device__ int cells[4] __attribute__((aligned(4096)));
kernel void k(global int *o) { o[0] = (size_t)cells % 4096; }
