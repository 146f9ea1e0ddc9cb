// expect: 3 5 4 7
// One pointer leads to global memory first, and then to private and to shared memory.
__device__ int last(const int *from) { int own[2] = { from[0], 7 }; from = own; return from[1]; }
__global__ void k(int *out) {
    __shared__ int tile[2];
    int own[2] = { 4, 5 };
    for (int round = 0; round < 2; round++) {
        int *p = out;
        p[0] += round + 1;
        p = own;
        if (round) p++;
        out[1] = *p;
        p = tile;
        p[round] = own[round];
    }
    out[2] = tile[0], out[3] = last(out);
}
