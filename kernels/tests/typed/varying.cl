// For typed_kernels.rs. Each macro stands for one that another device's driver defines.
#ifndef REAL
#define REAL float
#endif
#ifndef SPACE
#define SPACE global
#endif

kernel void copy(SPACE const REAL *from, global REAL *to) { *to = *from; }

#ifndef LEAVE_OUT
kernel void optional(int n) {}
#endif

#ifdef MISTAKE
kernel void mistaken(global int *out) { *out = undeclared; }
#endif
