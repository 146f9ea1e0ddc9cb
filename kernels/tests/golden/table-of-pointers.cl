// options: -symbols-global-constants
constant int r0[] = { 1, 2, 3 }, r1[] = { 4, 5 };
constant int *constant rows[] = { r0, r1 + 1, 0 };
kernel void k(global int *out) { *out = rows[N] ? *rows[N] : rows[0][2]; }
