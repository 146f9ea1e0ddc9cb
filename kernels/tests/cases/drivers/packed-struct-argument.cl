// expect: 6
typedef struct __attribute__((packed)) { ushort a, b; } Pair;
__attribute__((noinline)) int product(Pair p) { return p.a * p.b; }
kernel void k(global int *out) {
    global uchar *bytes = (global uchar *)out;
    bytes[33 + out[63]] = 2;
    bytes[35 + out[63]] = 3;
    out[0] = product(*(global Pair *)(bytes + 33));
}
