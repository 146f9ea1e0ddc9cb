// expect: 1112 1214 1316
// link: more/other.c
#include "more/common.h"
#define OWN 1000
struct hidden { char a; };
typedef struct { int x; } Same;
static int secret = 1;
static int helper(int i) { Same same = { i }; return OWN + same.x + sizeof(struct hidden) - secret; }
int f(int i) {
    Pair pair = make_pair(i, GREEN);
    return helper(i) + pair.first + pair.second + table[i] + twice(5) + opaque_value(the_opaque());
}
