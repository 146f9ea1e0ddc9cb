// refuse: `extern "C"` is C++
extern "C" kernel void k(global int *o) { int i = 0; o[i] = i; }
