// expect: 1 0 5 4 5 0 0 0
// items: 8
// Only some work-items come to these barriers' conditions, which is valid since those are false.
void store(global int *out, int t, int synchronizes) {
    if (synchronizes) barrier(CLK_LOCAL_MEM_FENCE);
    if (t > 1) out[t] += 4;
}

kernel void k(global int *out) {
    int t = get_local_id(0);
    if (t > 4) return;
    if (t != 1) store(out, t, 0);
    if (sizeof t == 2) barrier(CLK_LOCAL_MEM_FENCE);
    if (t % 2 == 0) out[t] += 1;
}
