// expect: 351644
// items: 70
// groups: 2
// options: -symbols-lockstep
// Threads leave a helper in different rounds, each after a barrier of its own, and go on in the kernel.
// Lanes of one warp wait at different barriers here, which can hang a GPU that runs them natively.
__device__ int results[140];
__device__ void note(int value) { results[blockIdx.x * 70 + threadIdx.x] += value; }
__device__ void walk(int t) {
    __shared__ int s[70];
    s[t] = 0;
    int sum = 0;
    __syncthreads();
    if (t % 3 == 0) {
        note(1);
        return;
    }
    for (int round = 0; round < 3; round++) {
        s[t] += round + t;
        __syncthreads();
        sum += s[(t + 1) % 70];
        if (t % 7 == round) {
            __syncthreads();
            note(sum);
            return;
        }
        __syncthreads();
    }
    note(sum);
}
__global__ void k(int *out) {
    walk(threadIdx.x);
    atomicAdd(out, results[blockIdx.x * 70 + threadIdx.x] * (threadIdx.x + 1));
}
