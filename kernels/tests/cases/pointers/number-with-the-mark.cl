// expect: 1 1 1 1 7
// Stored pointers start with the byte 0x5b, and so do these numbers.
__device__ int value = 7;
__device__ void *kept[5];
kernel void k(global int *out) {
    ulong numbers[4] = { 0x5b00000000000001, 0x5b5b5b5b5b5b5b5b, 0x5b00078000000010, 0x5bffffffffffffff };
    for (int i = 0; i < 4; i++) kept[i] = (global void *)numbers[i];
    kept[4] = &value;
    for (int i = 0; i < 4; i++) out[i] = (ulong)kept[i + out[63]] == numbers[i];
    out[4] = *(global int *)kept[4];
}
