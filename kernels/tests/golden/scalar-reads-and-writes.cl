kernel void look(global int *out) { *out = N + ZERO; }
kernel void assign(int v) { N = v; }
kernel void change() { N++; --ZERO; N <<= 1; }
kernel void measure(global int *out) { *out = sizeof N + sizeof(TABLE); }
