// refuse: `table` is defined in both `refused-twice.c` and `other.c`
// link: more/other.c
const int table[] = { 1 };
int f(int i) { return table[0]; }
