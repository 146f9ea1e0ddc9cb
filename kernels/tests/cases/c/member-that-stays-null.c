// expect: 120 121 122
// A member that is only cleared needs no address space.
#include <string.h>
typedef struct {
    const char *src;
    char *dst;
    int *count;
} Job;
static void run(Job *j) {
    strcpy(j->dst, j->src);
    if (j->count)
        ++*j->count;
}
int f(int i) {
    char b[8];
    Job j;
    memset(&j, 0, sizeof j);
    j.src = "xyz";
    j.dst = b;
    run(&j);
    return b[i];
}
