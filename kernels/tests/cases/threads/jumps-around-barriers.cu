// expect: 259636 980412
// items: 64
// groups: 4
__global__ void k(int *out) {
    __shared__ int cells[64], rounds;
    int t = threadIdx.x, sum = t, pair[2] = { t, 1 };
    if (t == 0) rounds = 1 + blockIdx.x;
    __syncthreads();
    int left = rounds;
again:
    cells[t] = sum;
    __syncthreads();
    sum += cells[(t + 1) % 64] % 100;
    __syncthreads();
    if (--left) goto again;
    switch (rounds) {
    case 1: sum++; break;
    case 2: cells[t] = sum; __syncthreads();
    case 3: { int own[2] = { sum, cells[63 - t] }; __syncthreads(); sum = own[t % 2]; break; }
    default: if (t >= 32) goto end;
    }
    cells[t] = sum + pair[t % 2];
    __syncthreads();
    sum = cells[t ^ 3];
end:
    atomicAdd(&out[t / 32], sum * t);
}
