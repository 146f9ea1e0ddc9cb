extern global int N;
kernel void k(global int *out) { int ZERO = 1; { extern int ZERO; *out = N + ZERO; } }
