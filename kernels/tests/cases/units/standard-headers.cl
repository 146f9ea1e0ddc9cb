// expect: 3 8 255 4 1 2
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
kernel void k(global int *o) {
    int copy[2];
    o[0] = sqrtf(9);
    o[1] = sizeof(int64_t);
    o[2] = UINT8_MAX;
    o[3] = strlen("four");
    o[4] = sqrt((float4)(1)).y;
    memcpy(copy, o + 3, sizeof copy);
    o[5] = copy[0] / 2 * copy[1];
}
