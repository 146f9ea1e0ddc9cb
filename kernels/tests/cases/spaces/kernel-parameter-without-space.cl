// expect: 4 5
void inner(int *o) { o[1] = 5; }
kernel void k(int *o) { o[0] = 4; inner(o); }
