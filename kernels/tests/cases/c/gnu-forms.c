// expect: 1563 1564 1562
// golden: cpu
// uses: overflow
#include <math.h>
#include <stdlib.h>
#define SWAP(a, b) do { __typeof__(a) kept = (a); (a) = (b); (b) = kept; } while (0)
#if __INT_MAX__ != 2147483647 || __SIZEOF_DOUBLE__ != 8 || !defined _LP64
#error "not a 64-bit machine"
#endif
static const int table[2] = { 1, 2 };
static long low = 1, high = 2;
static int (twice)(int x) { return 2 * x; }
int f(int i) {
    unsigned long long product[2] = { 0, 5 };
    __typeof__(table[0]) one = table[0];
    int overflows = __builtin_umulll_overflow(1ULL << 63, 2 + i, &product[0]);
    SWAP(low, high);
    if (low != 2 - i % 2 || (twice)(one) != scalbln(1, atoll("1"))) return -1;
    return 1000 * overflows + 100 * product[1] + (i == 0 ? __builtin_clzll(1) : i == 1 ? __builtin_popcountll(-1) : __builtin_ctzll(1ULL << 62));
}
