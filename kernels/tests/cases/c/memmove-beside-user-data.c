// expect: 1 3 5
// A number in a `void *` has no bearing on other comparisons.
#include <stdint.h>
#include <string.h>
static const int g[4] = {1, 2, 3, 4};
typedef struct {
    void *user;
} Ev;
int f(int i) {
    int m[4];
    memmove(m, g, sizeof m);
    Ev e = {(void *)(intptr_t)i};
    return m[i] + (int)(intptr_t)e.user;
}
