// expect: 7 1 8 1
// launches: 2
__device__ int cells[2] = { 5, 8 };
__device__ int *first = cells;
__device__ int **indirect = &first;
__device__ void *anything;
kernel void k(global int *o) {
    o[0] = ++**indirect;
    o[1] = anything != 0;
    if (anything) o[2] = *(int *)anything;
    anything = *indirect + 1;
    o[3] = (int *)anything > first;
}
