#include "common.h"
#ifdef OWN
#error another unit's macro
#endif
struct hidden { long a, b; };
typedef struct { double y; } Same;
struct opaque { int value; };
static int secret = 16;
static int helper(int i) { Same same = { i }; return same.y + sizeof(struct hidden) - secret; }
const int table[] = { 100, 200, 300 };
static struct opaque only = { 1 };
struct opaque *the_opaque(void) { return &only; }
int opaque_value(const struct opaque *it) { return it->value; }
Pair make_pair(int i, enum colour colour) { return (Pair){ helper(i), twice(colour) - 1 }; }
