// expect: 5
struct B {int *p;}; struct D {int *p; int n;};
void set(struct B *b){ *b->p=5; }
kernel void k(global int *o) { struct D d={o,1}; set((struct B*)&d); }
