// refuse: does not store its pointers as addresses
static int table[3];
static union { int *pointer; unsigned long bits; } both;
int f(int i) { both.pointer = table + i; return both.bits == (unsigned long)(table + i); }
