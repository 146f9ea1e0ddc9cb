// expect: 31 0 42
// items: 32
__global__ void k(int *out) {
    __shared__ int passed;
    int t = threadIdx.x, v = t;
    passed = 0;
    __syncwarp();
    if (t < 16) { v = __shfl_sync(~0u, v, 31); __syncwarp(); out[2] = passed; }
    if (t >= 16) { v = __shfl_sync(~0u, v, 0); passed = 42; __syncwarp(); }
    if (t % 31 == 0) out[t / 31] = v;
}
