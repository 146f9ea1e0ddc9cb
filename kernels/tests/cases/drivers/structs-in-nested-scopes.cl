// expect: 507
typedef struct { uint a[2]; } Pair;
kernel void k(global uint *out) {
    uint n = out[63];
    out[8 + n] = 5;
    out[1 + n] = 7;
    Pair late;
    {
        Pair inner = { { 1, 2 } };
        if (out[inner.a[n % 2]] % 3) inner = *(global Pair *)out;
        out[20] = inner.a[0];
    }
    late = *(global Pair *)(out + 8);
    uint other[3] = { out[1], out[2], out[3] };
    out[0] = 100 * late.a[n % 2] + other[n % 3];
}
