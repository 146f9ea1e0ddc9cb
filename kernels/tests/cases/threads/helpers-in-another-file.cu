// expect: 2310400 136800
// items: 64
// link: more/collectives.cu
__device__ int warp_sum(int value);
__device__ int neighbour(int value);
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t >= 32) atomicAdd(&out[0], t * warp_sum(t));
    if (t % 16 >= 10) return;
    atomicAdd(&out[1], t * neighbour(t * 3));
}
