// expect: 3000 0
// items: 64
// groups: 3000
struct Tally {
    int count;
    __device__ Tally(bool vote) { count = __syncthreads_count(vote); }
};
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t < 3 + blockIdx.x % 5) return;
    Tally tally(t % 2 == 0);
    int rounds = 0;
    while (__syncthreads_or(t + rounds < 12)) rounds++;
    bool is_right = tally.count == (61 - blockIdx.x % 5) / 2 && rounds == 9 - blockIdx.x % 5 && __syncthreads_and(t >= 3);
    if (t == 63) atomicAdd(&out[!is_right], 1);
}
