// expect: 98 101 104
static const char *names[] = { "ab", "cd", "ef" };
static int data[3] = { 1, 2, 3 }, *cursor = data;
__attribute__((const, noinline)) static int initial(int i) { return names[i][0]; }
int f(int i) { return initial(i) + *cursor++; }
