// expect: 4
extern constant int t[];
int at(int i) { return t[i]; }
typedef int Cell __attribute__((aligned(4)));
constant Cell t[100] = { 3, 4 };
kernel void k(global int *o) { o[0] = at(1); }
