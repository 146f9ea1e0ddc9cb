// expect: 0 1 2
#include <stdint.h>
static void *keys[4];
static void *key(int number) { return (void *)(intptr_t)number; }
static int find(void *wanted) { for (int i = 0; i < 4; i++) if (keys[i] == wanted) return i; return -1; }
int f(int i) { keys[i] = (void *)(intptr_t)(i + 10); return find(key(i + 10)); }
