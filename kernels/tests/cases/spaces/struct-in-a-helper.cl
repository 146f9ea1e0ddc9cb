// expect: 1 2
int first(const int *p) { struct { const int *at; } cursor = { p }; return *cursor.at; }
kernel void k(global int *o) { int mine = 2; o[0] = 1; o[0] = first(o); o[1] = first(&mine); }
