// expect: 9 0 1 1
__device__ int values[2] = { 4, 5 };
__device__ int *kept = values;
__attribute__((noinline)) const int *counted(const int *p, int *count) { ++*count; return p; }
__attribute__((noinline)) int first(void) { return *kept; }
__attribute__((noinline)) const int *again(const int *p, int *count) { ++*count; return p; }
kernel void k(global int *out) {
    uint me = get_global_id(0), n = out[63];
    int sum = first();
    sum += *counted(out + 4 * me, out + 2);
    again(kept, out + 3);
    const int *both[2] = { values + 1, out };
    (out + 4 * me)[n % 4]++;
    for (uint i = 0; i < 1 + n % 3; i++) sum += out[20 + 4 * me] += both[n % 2][me % 2] - 1;
    sum += out[4 * me + 1];
    out[4 * me] += sum;
}
