// Each arm returns, also once PoCL's barrier has been put in front of that.
// options: -Werror
// items: 4
// expect: 2 1 0 0
int neighbour(local int *s, int t, int is_up) {
    if (is_up) {
        barrier(CLK_LOCAL_MEM_FENCE);
        return t < 3 ? s[t + 1] : 0;
    } else {
        barrier(CLK_LOCAL_MEM_FENCE);
        return t > 0 ? s[t - 1] : 0;
    }
}

kernel void k(global int *out) {
    local int s[4];
    int t = get_local_id(0);
    s[t] = 3 - t;
    out[t] = neighbour(s, t, get_num_groups(0));
}
