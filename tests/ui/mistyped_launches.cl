typedef float real;
kernel void scale(global real *data, real factor) {}
