// refuse: another type than `other.c`
// link: more/other.c
extern const int *table;
int f(int i) { return table[0]; }
