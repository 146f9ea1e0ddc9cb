// expect: 2
enum E{A}; enum F{B};
kernel void k(global int *o) { enum E e=A; o[0]=_Generic(e, enum F:1, default:2); }
