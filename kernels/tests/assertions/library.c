#include <assert.h>
#include <stdlib.h>

static const int table[2] = { 3, 4 };

static void die(void) { abort(); }

int follow(int fails, int far) {
    if (fails) die();
    return table[far];
}

// An old-style definition has its parameters moved, and then gets hidden ones.
int element(i, far) int i, far; {
    assert(i < 2);
    return table[i + far];
}
