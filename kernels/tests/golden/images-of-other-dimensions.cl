kernel void k(global int *out) { *out = read_imagei(LINE, 2).w + read_imageui(VOLUME, (int4)(1, 0, 1, 0)).x; }
