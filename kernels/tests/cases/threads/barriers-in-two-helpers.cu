// Each warp leaves one helper at once, and waits in the other.
// groups: 2
// items: 64
// expect: 0 0
__device__ void consume(int *s, int *out) {
    int t = threadIdx.x;
    if (t >= 32) return;
    __syncthreads();
    if (s[t] != t + 1) atomicAdd(out, 1);
}
__device__ void produce(int *s) {
    int t = threadIdx.x;
    if (t < 32) return;
    s[t - 32] = t - 31;
    __syncthreads();
}
__global__ void k(int *out) {
    __shared__ int s[32];
    s[threadIdx.x % 32] = 0;
    __syncthreads();
    consume(s, out);
    produce(s);
}
