// expect: 217 219 221
// golden: cpu
#include <stddef.h>
struct link { struct link *next; };
struct item { const char *name; struct link link; };
static struct item last = { "xyz", { 0 } }, first = { "abc", { &last.link } };
static struct link *head = &first.link;
int f(int i) {
    int sum = 0;
    for (struct link *at = head; at; at = at->next) sum += ((struct item *)((char *)at - offsetof(struct item, link)))->name[i];
    return sum;
}
