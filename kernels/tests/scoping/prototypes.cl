int a(), b(int), c(int COUNT, int x);
kernel void other(global int *);
int (d)(void);
kernel void k(global int *out) { out[0] = a(); out[1] = b(1); out[2] = c(1, 2) + COUNT; other(out + 3); out[4] = d(); }
int a() { return x; }
int b(int n) { return n + a(); }
int c(int COUNT, int x) { return COUNT * x; }
int (d)(void) { return TABLE[3]; }
kernel void other(global int *o) { *o = b(COUNT); }
