// No path reaches the end of either helper, although their groups meet after a fault.
// options: -Werror
// items: 4
// expect: 5 5 5 5
#include <assert.h>

void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }

int asserts(int groups) {
    if (groups > 1) return 1;
    else { wait(); assert(get_local_id(0) < 4); return 2; }
}

int traps(int groups) {
    if (groups == 1) return 3;
    else { wait(); __builtin_trap(); }
}

kernel void k(global int *out) {
    int first = asserts(get_num_groups(0));
    int second = traps(get_num_groups(0));
    out[get_local_id(0)] = first + second;
}
