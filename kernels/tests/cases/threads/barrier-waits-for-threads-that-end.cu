// expect: 1792
// items: 64
// groups: 8
// The threads that pass the helper's barrier arrive by ending, so what they write after the helper is there.
__device__ void consume(int *s, int *out) {
    if (threadIdx.x >= 32) return;
    __syncthreads();
    atomicAdd(out, s[63]);
}
__global__ void k(int *out) {
    __shared__ int s[64];
    s[threadIdx.x] = 0;
    __syncthreads();
    consume(s, out);
    if (threadIdx.x >= 32) s[threadIdx.x] = 7;
}
