// expect: 11 13 15
// loops: chained
// A struct is found from a link, by a helper that knows nothing of its type.
#include <stddef.h>
typedef struct L {
    struct L *next;
} L;
typedef struct {
    int *v;
    L link;
} Item;
static int g[3] = {4, 5, 6};
static void *owner(L *l, size_t off) { return (char *)l - off; }
int f(int i) {
    Item a = {g}, b = {g + 1};
    a.link.next = &b.link;
    for (L *l = &a.link; l; l = l->next) {
        Item *it = owner(l, offsetof(Item, link));
        it->v[0]++;
    }
    return g[0] + g[1];
}
