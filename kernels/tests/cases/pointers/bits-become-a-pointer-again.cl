// expect: 6 5
// launches: 2
__device__ int table[] = { 5, 6 };
__device__ union { int *pointer; ulong bits; } both;
kernel void k(global int *o) {
    int *pair[2] = { table + 1, table };
    if (both.bits) o[0] = ((global int *)both.bits)[1];
    both.pointer = table;
    o[1] = *(global int *)((ulong2)(both.bits)).y + (pair[0] - pair[1]) - 1;
}
