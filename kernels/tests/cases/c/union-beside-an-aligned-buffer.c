// expect: 105 102 109
// Reading a union has nothing to do with an address that is rounded elsewhere.
#include <stdint.h>
typedef struct {
    int t;
    union {
        long i;
        const char *s;
    } u;
} Val;
int f(int i) {
    Val v = {1, {.s = "hello"}};
    char buf[32];
    char *p = (char *)(((uintptr_t)buf + 7) & ~(uintptr_t)7);
    *p = 1;
    return v.u.s[i] + *p;
}
