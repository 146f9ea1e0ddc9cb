// refuse: host function
int f() { return 1; }
__global__ void k(int *out) { *out = f(); }
