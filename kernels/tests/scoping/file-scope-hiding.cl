int before(void) { return COUNT; }
constant int COUNT = 100;
enum { x = 50 };
typedef int TABLE;
int GRID(int a) { return a + LIMITS[3]; }
kernel void k(global int *out) { TABLE t = 2; out[0] = before(); out[1] = COUNT; out[2] = x; out[3] = GRID(t); }
