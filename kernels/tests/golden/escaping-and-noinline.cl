// device: gpu
__attribute__((noinline)) float opaque(void) { return TABLE[1] + GAIN; }
kernel void not_inlined(global float *out) { *out = opaque(); }
kernel void escaping(global float *out) { global const float *p = TABLE + 1; *out = p[1]; }
