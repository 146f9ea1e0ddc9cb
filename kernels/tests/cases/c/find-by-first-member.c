// expect: 0 1 1
// The pointer that is read through `void *` is only compared.
#include <stddef.h>
typedef struct {
    const char *name;
    int v;
} E;
static const char A[] = "a", B[] = "b";
static int find(const void *base, size_t n, size_t size, const char *key) {
    for (size_t j = 0; j < n; j++)
        if (*(const char *const *)((const char *)base + j * size) == key)
            return j;
    return -1;
}
int f(int i) {
    E e[2] = {{A, 1}, {B, 2}};
    return find(e, 2, sizeof *e, i ? B : A);
}
