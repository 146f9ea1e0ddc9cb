constant int big[20000] = { 1, 2, [19999] = 3 };
constant int tiny[] = { 4, 5 };
int at(constant int *p, int i) { return p[i]; }
kernel void k(global int *out) { *out = at(big, N) + tiny[ZERO]; }
