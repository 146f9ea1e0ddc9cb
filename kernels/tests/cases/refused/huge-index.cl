// refuse: 7000000000 bytes
__device__ char t[7000000000] = { [6999999999] = 1 };
kernel void k(global int *o) { o[0] = t[0]; }
