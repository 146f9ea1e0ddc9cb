// refuse: `malloc`
// refuse: `k` -> `f` -> `grow` -> `malloc`
#include <stdlib.h>
static int *grow(void) { return malloc(4); }
int f(int i) { return *grow(); }
