// expect: 2 3 4
// A member is set through `void **`.
#include <stddef.h>
typedef struct {
    int n;
    int *p;
} E;
static int g[3] = {1, 2, 3};
static void set(void *o, size_t off, void *v) { *(void **)((char *)o + off) = v; }
int f(int i) {
    E e = {0};
    set(&e, offsetof(E, p), &g[i]);
    ++*e.p;
    return g[i];
}
