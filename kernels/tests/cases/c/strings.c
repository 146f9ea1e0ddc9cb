// expect: 511 2 42
// golden: cpu
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
static const char *const names[] = { "iron", "gold", "lead" };
static int find(const char *name) {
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
