// expect: 8 1 -1
#include <limits.h>
#include <stdint.h>
typedef long long int wide;
struct mixed { char c; unsigned long long u; long const long v; };
int f(int i) {
    switch (i) {
    case 0: return sizeof(wide) + sizeof(struct mixed) - 24;
    case 1: return LLONG_MAX + 1ULL == (uint64_t)1 << 63 && ULLONG_MAX + 1 == 0 && sizeof 1LL == 8;
    default: return (int)(INT64_C(-1) >> 40);
    }
}
