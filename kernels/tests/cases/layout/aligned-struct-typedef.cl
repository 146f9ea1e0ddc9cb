// expect: 5
typedef struct {int *p;} V __attribute__((aligned(16)));
kernel void k(global int *o) { V v={o}; *v.p=5; }
