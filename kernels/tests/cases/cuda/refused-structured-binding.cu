// refuse: a structured binding
struct P { int a, b; };
__global__ void k(int *out) { P p = { 1, 2 }; auto &[a, b] = p; *out = a + b; }
