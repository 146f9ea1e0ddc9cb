// expect: 1 2 3
static int table[] = { 1, 2, 3 }, *kept;
int f(int i) {
    union { int *pointer; unsigned long bits; } both;
    both.pointer = kept = table + i;
    return *(int *)both.bits;
}
