// expect: 6
struct Node { int value; struct Node *next; };
int total(const struct Node *n) { int sum = 0; for (; n; n = n->next) sum += n->value; return sum; }
kernel void k(global int *o) {
  local struct Node nodes[3];
  for (int i = 0; i < 3; i++) { nodes[i].value = i + 1; nodes[i].next = i < 2 ? &nodes[i + 1] : 0; }
  o[0] = total(nodes);
}
