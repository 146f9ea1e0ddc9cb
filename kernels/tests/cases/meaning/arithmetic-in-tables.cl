// expect: -3 15 97 1 -8 14 2 -2147483648 5 1 3 -2 7 9 255 1
// The entries are worked out from their tokens, by the host or, if it is not sure, by the device.
__device__ int numbers[] = { -3, (1 << 3) + 7, 'a', !0.5f + 1, ~7, 2 + 3 * 4, 20 - 10 - 8, 1 << 31, (1 << 33) + 3, 3 > 2 == 1, };
__device__ float reals[][2] = { { 1.5f * 2, -(5 / 2) }, { +7, ((9)) } };
__device__ struct { uchar byte; bool truth; global int *none; } mixed = { 0 - 1, 2 * 128, (0) };
kernel void k(global int *out) {
    for (int i = 0; i < 10; i++) out[i] = numbers[i];
    for (int i = 0; i < 4; i++) out[10 + i] = reals[i / 2][i % 2];
    out[14] = mixed.byte;
    out[15] = mixed.truth && !mixed.none;
}
