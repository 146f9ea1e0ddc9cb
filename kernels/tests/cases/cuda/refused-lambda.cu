// refuse: lambda
__global__ void k(int *out) { auto f = [] { return 1; }; *out = f(); }
