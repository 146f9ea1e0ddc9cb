// refuse: a name in parentheses
__global__ void k(int *out) { int x = 1; { int(x); x = 2; } *out = x; }
