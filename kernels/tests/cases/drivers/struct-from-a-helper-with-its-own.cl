// expect: 507
typedef union { uint a[2]; uchar bytes[8]; } Pair;
Pair pick(Pair p, uint n, global uint *out) {
    if (out[p.a[n % 2]] % 3) p = *(global Pair *)out;
    return (p.a[0] + n) % 3 ? (Pair){ { out[7], 2 } } : *(global Pair *)out;
}
kernel void k(global uint *out) {
    uint n = out[63];
    out[8 + n] = 5;
    out[1 + n] = 7;
    Pair result = pick((Pair){ { 1, 2 } }, n, out);
    result = *(global Pair *)(out + 8);
    uint other[3] = { out[1], out[2], out[3] };
    out[0] = 100 * result.a[n % 2] + other[n % 3];
}
