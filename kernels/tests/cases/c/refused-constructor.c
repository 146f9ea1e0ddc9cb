// refuse: runs no constructor
static int table[3];
__attribute__((constructor)) static void fill(void) { table[0] = 5; }
int f(int i) { return table[i]; }
