// expect: 2147483647 5 12 7
// Only initialisers name `limits`, `few` and `more`, so their declarations leave nothing. The driver works out `INT_MAX`.
__device__ int limits[] = { INT_MAX, sizeof(float4) };
__device__ int few[] = { 4, 5 }, more[] = { 6, 7, 8 };
__device__ int sized[] = { 1, 2, 3 };
__device__ int *rows[] = { limits, few, more };

kernel void k(global int *out) {
    out[0] = rows[0][0];
    out[1] = rows[1][1];
    out[2] = sizeof sized;
    out[3] = rows[2][1];
}
