// refuse: cannot tell which address space this integer points to
// generic: 1
size_t address(int *p) { return (size_t)p; }
kernel void k(global int *o) { *(int *)address(o) = 1; }
