int unrelated(int v) { return v + 1; }
int leaf(void);
int middle(int v) { return unrelated(v) * leaf(); }
void writer(int v) { ZERO = middle(v); }
int leaf(void) { return N; }
kernel void reads(global int *out) { *out = middle(2); }
kernel void writes() { writer(3); }
