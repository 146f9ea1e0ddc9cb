// expect: 4
kernel void k(global int *o) { int *p=o; __typeof__(p) q=p; __typeof__(*p) v=4; *q=v; }
