// expect: 10
// golden: cpu
// People read a shared array 16 bytes at a time, since nvcc puts it where they can.
__global__ void k(int *out) {
    __shared__ char flag;
    __shared__ float values[8];
    flag = out[5];
    for (int i = 0; i < 8; i++) values[i] = i + 1;
    __syncthreads();
    float4 first = reinterpret_cast<float4 *>(values)[flag];
    out[0] = first.x + first.y + first.z + first.w;
}
