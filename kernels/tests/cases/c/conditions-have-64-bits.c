// expect: 1 1 1
#if ~0UL == 0xffffffffffffffff && -1 == 0xffffffffffffffff && -1UL >> 63 == 1
#define WRAPS 1
#else
#define WRAPS 0
#endif
#if 0xffffffffffffffff + 1 == 0 && (1 ? -1 : 0U) == 0xffffffffffffffff && -1 >> 1U < 0
#define CONVERTS 1
#else
#define CONVERTS 0
#endif
int f(int i) { return i ? WRAPS : CONVERTS; }
