constant int primes[] = { 2, 3, 5, 7 };
const short plain[] = { 11, 12 };
static const int LENGTH = 2;
kernel void k(global int *out) { int own[LENGTH]; own[1] = primes[N]; *out = own[1] + plain[ZERO]; }
