// options: -symbols-global-constants
typedef struct Node { int value; constant struct Node *next; } Node;
constant Node tail = { 2, 0 }, head = { 1, &tail };
kernel void k(global int *out) { for (constant Node *p = &head; p; p = p->next) *out += p->value; }
