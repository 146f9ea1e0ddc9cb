// refuse: `#pragma pack` that is not valid
#pragma pack(3)
struct S { char c; int i; };
__global__ void k(int *out) { *out = sizeof(S); }
