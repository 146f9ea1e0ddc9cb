typedef struct Node { struct Node *next; int value; } Node;
__device__ Node last = { 0, 2 }, first = { &last, 1 };
__device__ int *cursor;
kernel void keep(global int *at) { cursor = at; }
kernel void walk(void) {
  for (Node *node = &first; node; node = node->next) *cursor++ = node->value;
}
