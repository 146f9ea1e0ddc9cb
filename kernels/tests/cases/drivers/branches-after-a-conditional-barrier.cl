// expect: 0 0 0 635 508 381 254 127
// items: 8
// The work-items leave the code after each barrier by different branches, and the first one stores nothing.
#define STORE(weight) if (t > 2) { if (out[50 + t] == 0) out[t] += weight * s[7 - t]; }
#define WAIT barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { const int weight; } Fixed;

Fixed helper(global int *out, local int *s, int t) {
    if (out[60]) return (Fixed){ 0 };
    WAIT;
    if (t == 1) return (Fixed){ 32 };
    STORE(1)
    return (Fixed){ 32 };
}

void tail(global int *out, local int *s, int t) {
    WAIT;
    STORE(2)
}

kernel void k(global int *out) {
    local int s[8];
    int t = get_local_id(0);
    s[t] = t + 1;
    if (out[60]) return;
    int weight = helper(out, s, t).weight;
    if (!out[61]) tail(out, s, t);
    for (int i = 0; i < 2; i++) {
        if (i > out[60]) continue;
        WAIT;
        if (t == 0) continue;
        STORE(4)
    }
    switch (out[62]) {
    case 0:
        WAIT;
        STORE(8)
        break;
    default:
        out[0] = -1;
    }
    if (out[63]) return;
    WAIT;
    if (t == 2) return;
    STORE((16 + 3 * weight))
}
