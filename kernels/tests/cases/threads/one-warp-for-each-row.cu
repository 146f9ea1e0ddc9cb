// expect: 32 64 96 128 160 192 224 7
// items: 128
#define COUNT(counter) do { atomicAdd(counter, 1); } while (0)
__global__ void k(int *out) {
    for (int row = threadIdx.x / 32; row < 7; row += 4) {
        int sum = row + 1;
#pragma unroll
        for (int offset = 16; offset; offset >>= 1) {
            int other = __shfl_xor_sync(~0u, sum, offset);
            sum += other;
        }
#pragma unroll
        for (int round = 0; round < 2; round++) __syncwarp();
        if (threadIdx.x % 32 == 0) { out[row] = sum; COUNT(&out[7]); }
    }
}
