// refuse: 2000000000 bytes
constant char t[] = { [0 ... 1999999999] = 1 };
kernel void k(global int *o) { o[0] = t[o[9]]; }
