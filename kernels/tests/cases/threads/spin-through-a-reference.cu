// A helper reads the flag into a variable of its caller.
// groups: 1
// items: 64
// expect: 7
__device__ int flag;
__device__ void load(int &v, const int *p) { v = *(const volatile int *)p; }
__global__ void k(int *out) {
    int t = threadIdx.x;
    if (t == 0) {
        int v;
        do load(v, &flag);
        while (!v);
        out[0] = v;
    }
    if (t == 32) atomicExch(&flag, 7);
}
