// options: -symbols-global-constants
typedef constant float *Weights;
constant float taps[2][2] = { 1, 2, 3, 4 };
float first(Weights weights) { return *weights; }
kernel void k(global float *out, constant float *more) { *out = first(taps[1]) + first(more); }
