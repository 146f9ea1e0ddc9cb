// refuse: host variable
int n;
__global__ void k(int *out) { *out = n; }
