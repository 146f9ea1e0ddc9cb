// expect: 8 7 6 5 4 3 2 1 8 7 6 5 4 3 2 1
// items: 8
kernel void k(global int *out) {
    local int s[8];
    int t = get_local_id(0);
    s[t] = out[8 + t] = t + 1;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    int near = s[7 - t], far = out[15 - t];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    s[t] = near;
    out[8 + t] = far;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = s[t];
}
