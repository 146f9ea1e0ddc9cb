// expect: 5 6 7
kernel void k(global int *out) {
    local int own[3];
    local int *second = own + 1 + out[9];
    union { local int *pointer; size_t address; } both = { own + out[9] };
    size_t read = *(size_t *)&second;
    *(int *)both.address = 5;
    *(int *)read = 6;
    both.address = both.address + 2 * sizeof(int);
    *(int *)both.address = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 3; i++) out[i] = own[i];
}
