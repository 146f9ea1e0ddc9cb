// expect: 4096
// items: 64
// groups: 64
#include <errno.h>
int root(int x) { if (x < 0) { errno = EDOM; return 0; } return x; }
kernel void k(global int *out) { int t = get_global_id(0); errno = 0; root(t % 2 ? -1 : 1); atomic_inc(out + ((errno == EDOM) != t % 2)); }
