kernel void k(global float *out) { *out = GAIN * TABLE[2] + KNOBS.b.x; }
