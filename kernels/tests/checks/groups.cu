// A thread whose check fails must still come to every barrier, and no loop may run for ever on the zeros that it reads.
__global__ void sum(const int *in, int *out) {
    __shared__ int parts[64];
    parts[threadIdx.x] = in[threadIdx.x];
    for (int half = 32; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0) *out = parts[0];
}

__global__ void shuffle(const int *in, int *out) {
    int value = in[threadIdx.x];
    for (int offset = 16; offset; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(out, value);
}

__global__ void search(const int *in, int *out) {
    int at = threadIdx.x;
    while (in[at] != 7) at++;
    for (;; at++) if (in[at] == 8) break;
again:
    if (in[at++] != 9) goto again;
    atomicAdd(out, 1);
}

__global__ void search_together(const int *in, int *out) {
    int at = threadIdx.x;
    while (!__syncthreads_or(in[at] == 7)) at += blockDim.x;
    atomicAdd(out, 1);
}
