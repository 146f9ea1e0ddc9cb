// refuse: width or a precision
__global__ void k(int *out) { printf("%*d\n", 4, *out); }
