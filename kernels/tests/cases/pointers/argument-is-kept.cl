// expect: 3 0 0 0 0 2
// launches: 3
__device__ int *kept;
static void keep(int *p) { kept = p; }
kernel void k(int *o) {
    if (kept) ++*kept;
    keep(o + 5);
    o[0]++;
}
