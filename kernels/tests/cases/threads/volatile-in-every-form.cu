// expect: 2190584 20864 84384
// items: 32
struct Cell { int count; float weight; };
struct View {
    volatile int *cells;
    __device__ volatile int &operator[](int index) const { return cells[index % 32]; }
};
template <class T> __device__ T scan(T value, volatile T *cells) {
    int at = threadIdx.x;
    cells[at] = 0;
    at += 32;
    cells[at] = value;
    for (int offset = 1; offset < 32; offset *= 2) cells[at] = value = value + cells[at - offset];
    return value;
}
__global__ void k(int *out) {
    __shared__ int plain[64];
    __shared__ volatile Cell cells[32];
    int t = threadIdx.x;
    atomicAdd(&out[0], t * scan(t * t, plain));
    cells[t].count = t;
    cells[t].weight = cells[t ^ 1].count++ * 0.5f;
    atomicAdd(&out[1], t * (cells[t].count + (int)(cells[31 - t].weight * 4)));
    View view = { plain + 32 };
    view[t] = view[t + 1] - view[t + 2];
    atomicAdd(&out[2], t * view[t + 5]);
}
