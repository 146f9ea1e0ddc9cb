static const int primes[] = { 2, 3, 5, 7 };
__device__ float data[4];
static int sum(const int *p, int n) { int total = 0; while (n--) total += *p++; return total; }
__device__ float *slot(int i) { return &data[i]; }
kernel void k() { float *to = slot(1); *to = sum(primes + 1, 3); }
