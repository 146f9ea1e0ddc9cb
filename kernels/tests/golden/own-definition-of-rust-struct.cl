typedef struct { int a; float4 b; } Pair;
kernel void k(global Pair *out) { *out = PAIRS[0]; }
