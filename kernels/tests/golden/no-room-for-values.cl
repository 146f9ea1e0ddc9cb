// device: gpu
__constant__ int more[100] = { 4 };
kernel void k(global int *out) { *out = WIDE[199] * more[0] + GAIN; }
