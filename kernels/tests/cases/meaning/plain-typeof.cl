// expect: 3
kernel void k(global int *out) { int a = 3; typeof(a) b = a; *out = b; }
