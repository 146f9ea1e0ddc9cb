// expect: 4617 5728 6839
// link: more/thread-local.c
#include <errno.h>
typedef struct { char tag; long count; } Tally;
extern _Thread_local int depth;
static __thread Tally tallies[2] = { { 'a', 5 }, { 'b', 3 } };

void enter(void);

static int next(void) {
    static _Thread_local short last = 6;
    return ++last;
}

static void bump(long *count) { ++*count; }

int f(int i) {
    errno = 0;
    enter();
    bump(&tallies[sizeof tallies / sizeof(Tally) - 1].count);
    return 1000 * tallies[1].count + 100 * depth + 10 * (errno - EDOM + i + 1) + next();
}
