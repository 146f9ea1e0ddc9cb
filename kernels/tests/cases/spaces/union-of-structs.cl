// expect: 5
union U { struct {int *p;} a; struct {int *q;} b; };
kernel void k(global int *o) { union U u; u.a.p=o; *u.b.q=5; }
