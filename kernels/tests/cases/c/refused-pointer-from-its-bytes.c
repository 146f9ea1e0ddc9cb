// refuse: which address space this integer points to
// generic: 1 2 3
static int table[] = { 1, 2, 3 }, *kept;
static unsigned long same(unsigned long bits) { return bits; }
int f(int i) {
    union { int *pointer; unsigned long bits; } both;
    both.pointer = kept = table + i;
    return *(int *)same(both.bits);
}
