// expect: 1680 1764 1848 1932 28 0 56 28
// items: 4
// groups: 1
// PoCL 7 adds barriers to loops. Those of `counted` are under no condition, so they keep them.
int clamped(int x, int limit) { if (x > limit) return limit; return x; }

int sum(int x, int is_doubled) {
    int total = 0;
    for (int i = 0; i < 7; i++) total += is_doubled ? 2 * x : clamped(x, 1000);
    return total;
}

int counted(global int *flags, int x) {
    int total = 0;
    for (int i = 0; i < 3; i++) total += sum(x, flags[0]) + sum(x, flags[1]);
    return total + sum(x, flags[2]) + sum(x, flags[3]) + sum(x, !flags[4]) + sum(x, !flags[5]);
}

kernel void k(global int *out) {
    int i = get_global_id(0);
    out[i] = counted(out + 32, 20 + i);
    out[4 + i] = sum(4 * (i != 1), i == 2);
}
