// expect: 8 1
// options: -x c
#include <stdlib.h>
__kernel void k(__global int *o) { long long half = 0; o[0] = sizeof half; o[1] = abs(-3) - 5 < 0; }
