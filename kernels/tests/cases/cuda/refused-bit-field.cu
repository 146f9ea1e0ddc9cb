// refuse: bit-field
struct Bits { int a : 3; };
__global__ void k(int *out) { Bits bits = {}; *out = bits.a; }
