// refuse: copies a pointer into an integer
#include <string.h>
static int values[3];
static int *current = values;
int f(int i) {
    unsigned long bits;
    current = values + i;
    memcpy(&bits, &current, sizeof bits);
    return bits == (unsigned long)current;
}
