// expect: 42 43 44
// items: 32
kernel void k(global int *out) {
    local int found, pair[2];
    local struct { int first, second; } both;
    found = pair[1] = both.second = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 5) found = 42, pair[1] = 43, both.second = 44;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) out[0] = found, out[1] = pair[1], out[2] = both.second;
}
