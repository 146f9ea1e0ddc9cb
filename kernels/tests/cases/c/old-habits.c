// expect: 76 77 78
#include <limits.h>
#include <math.h>
#include <string.h>
int x = 7;
static int length(void) { register x = 1; register unsigned y; y = x; return strlen(__func__) * y; }
int f(int i) { int own = length(); return own + 10 * x + i + (ilogb(NAN * i) != INT_MIN); }
