// refuse: which address space this integer points to
// generic: 1 2 3
#include <string.h>
static int table[] = { 1, 2, 3 }, *kept;
int f(int i) {
    union { int *pointer; unsigned long bits; } both;
    unsigned long copy;
    both.pointer = kept = table + i;
    memcpy(&copy, &kept, sizeof copy);
    return (*(int *)both.bits + *(int *)copy) / 2;
}
