// expect: 511 2 42 6 3 4 5
// loops: chained
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
constant char *constant names[] = { "iron", "gold", "lead" };
int find(const char *name) {
    for (int i = 0; i < 3; i++) if (!strcmp(names[i], name)) return i;
    return -1;
}
int f(int i) {
    char own[16];
    memset(own, 0, sizeof own);
    strcat(strcpy(own, names[i]), "s");
    if (i == 0) return 100 * strlen(own) + 10 * (strchr(own, 'r') - own) + find("gold");
    if (i == 1) { memcpy(own, "LEAD", 5); for (char *c = own; *c; c++) *c = tolower(*c); return find(own); }
    return atoi(" +42x");
}
int endless(int n) { for (;; n++) if (n % 4 == 0) return n; }
int by_goto(int n) { again: if (n % 5 == 0) return n; n++; goto again; }

kernel void k(global int *out) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int i = 0; i < 3; i++) out[i] = f(i);
    if (!out[63])
#pragma unroll 2
        for (int i = 0, *p = &i; i < 4; i++) out[3] += *p;
    else out[3] = -1;
    __attribute__((opencl_unroll_hint(2))) while (out[4] < 3) out[4]++;
    out[5] = endless(out[4]);
    out[6] = by_goto(out[4]);
}
