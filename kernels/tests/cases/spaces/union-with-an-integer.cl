// refuse: which address space
// generic: 5
kernel void k(global int *o) { union {size_t n; int *p;} u; u.n=(size_t)o; int *q=o+1; *q=0; *u.p=5; }
