// refuse: dynamic parallelism
__global__ void child() {}
__global__ void k(int *out) { child<<<1, 1>>>(); }
