// refuse: no operator `+` for `float4` and `float4`
__global__ void k(int *out) { float4 v = {}; *out = (v + v).x; }
