// expect: 0 0
__global__ void k(int *out) {
    __shared__ char a[3];
    __shared__ __align__(16) char b[17];
    __shared__ __align__(16) char c[17];
    a[out[63]] = b[out[63]] = c[out[63]] = 0;
    __syncthreads();
    out[0] = (size_t)b % 16 + a[out[62]];
    out[1] = (size_t)c % 16 + b[out[62]] + c[out[62]];
}
