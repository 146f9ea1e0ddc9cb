// expect: 1112 1122 1132
#include <string.h>
typedef struct Node {
    long value;
    struct Node *next;
} Node;
static int length(const Node *node) { return node ? 1 + (node->next ? 1 + !!node->next->next : 0) : 0; }
int f(int i) {
    Node last = { i }, copy = last, first = { 1, &last }, all[3] = { { 0 } }, wiped;
    const Node fixed = { 0 };
    for (int j = 0; j < i; j++) all[j].next = &all[j + 1];
    memset(&wiped, 0, sizeof wiped);
    Node made = (Node){ i };
    int ends = length(&wiped) * length(&made) * length(&copy);
    return 1000 * ends + 100 * length(&fixed) + 10 * length(all) + length(&first);
}
