// refuse: it is `global` because of `o`
// refuse: it is `local` because of `tile`
// generic: 0
int *either(int c, int *a, int *b) { return c ? a : b; }
kernel void k(global int *o) { local int tile[1]; *either(o[9], o, tile) = 2; }
