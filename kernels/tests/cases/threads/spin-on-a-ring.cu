// Two warps share a ring of four slots.
// uses: races
// groups: 4
// items: 64
// expect: 15 15 15 15
__global__ void k(int *out) {
    __shared__ volatile int full[4], slot[4];
    int t = threadIdx.x;
    if (t < 4) full[t] = 0;
    __syncthreads();
    if (t == 0) {
        int i = 0, s = 0;
        while (i < 6) {
            if (full[i % 4]) {
                s += slot[i % 4];
                full[i % 4] = 0;
                i++;
            }
        }
        out[blockIdx.x] = s;
    } else if (t == 32) {
        int i = 0;
        while (i < 6) {
            if (!full[i % 4]) {
                slot[i % 4] = i;
                __threadfence_block();
                full[i % 4] = 1;
                i++;
            }
        }
    }
}
