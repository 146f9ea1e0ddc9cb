// refuse: a declaration as the condition
__global__ void k(int *out) { for (int i = 3; int j = i; i--) *out += j; }
