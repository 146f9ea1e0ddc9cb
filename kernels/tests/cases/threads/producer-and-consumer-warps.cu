// expect: 35053216 105902752
// items: 96
// groups: 5
// The barriers of the two helpers meet each other.
__shared__ int slots[32];
__device__ void produce(int rounds) {
    for (int round = 0; round < rounds; round++) { slots[threadIdx.x % 32] = round * 100 + threadIdx.x; __syncthreads(); __syncthreads(); }
}
__device__ int consume(int rounds) {
    int sum = 0;
    while (rounds--) { __syncthreads(); sum = sum * 3 + slots[31 - threadIdx.x % 32]; __syncthreads(); }
    return sum;
}
__global__ void k(int *out) {
    if (threadIdx.x < 64) atomicAdd(&out[threadIdx.x / 32], consume(2 + blockIdx.x) * (threadIdx.x + 1));
    else produce(2 + blockIdx.x);
}
