// expect: 1111111 1111111 1111111
#include <stdint.h>
#include <string.h>
typedef struct Node {
    long value;
    struct Node *next;
} Node;
static void clear(void *start, size_t size) {
    for (unsigned char *byte = start; size--;) *byte++ = 0;
}
static int length(const Node *node) { return node ? 1 + (node->next ? 1 + !!node->next->next : 0) : 0; }
int f(int i) {
    Node first, nodes[3], *lone = &first;
    union { int *pointer; uintptr_t number; } both = { &i };
    for (int j = 0; j < 3; j++) nodes[j].next = &first;
    clear(&first, sizeof first);
    clear(&lone, sizeof lone);
    memset(nodes, 0, (i + 1) * sizeof *nodes);
    both.number = 0;
    Node *chosen = i > 5 ? &first : 0;
    int results[] = { length(&first), !lone, length(nodes + i), both.pointer == NULL, (uintptr_t)chosen == 0,
                      (nodes[i].next = &first, length(nodes + i) == 2), nodes[i].next == &first };
    int digits = 0;
    for (int j = 0; j < 7; j++) digits = 10 * digits + results[j];
    return digits;
}
