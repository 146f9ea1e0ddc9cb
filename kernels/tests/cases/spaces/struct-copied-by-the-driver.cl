// expect: 5
typedef struct {int *p;} V;
kernel void k(global int *o) { V a={o},b; __builtin_memcpy(&b,&a,sizeof a); *b.p=5; }
