// options: -cl-std=CL1.1
int get(void) { return N; }
kernel void k(global int *out) { *out = get(); }
