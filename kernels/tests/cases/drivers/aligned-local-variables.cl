// expect: 0 0 0 17 9
typedef struct __attribute__((aligned(32))) { char bytes[5]; } Block;
kernel void k(global int *out) {
    local char odd[3], wide[17] __attribute__((aligned(16))), other[3];
    local Block blocks[2];
    local short number __attribute__((aligned(8)));
    int zero = out[63];
    odd[zero] = other[zero] = wide[16 + zero] = blocks[1].bytes[zero] = number = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = (size_t)wide % 16 + odd[zero] - other[zero];
    out[1] = (size_t)blocks % 32;
    out[2] = (size_t)&number % 8;
    out[3] = sizeof wide;
    out[4] = wide[16] + blocks[1].bytes[0] + number;
}
