// expect: 6 8 10
static long count = 5;
static const int table[3] = { 1, 2, 3 };
int f(int i) { __typeof__(count) old = count++; __typeof__(table[0]) entry = table[i]; return old + entry; }
