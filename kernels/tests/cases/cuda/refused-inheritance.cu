// refuse: inheritance
struct A { int a; };
struct B : A {};
__global__ void k(int *out) { B b; *out = b.a; }
