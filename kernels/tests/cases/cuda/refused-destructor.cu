// refuse: destructor
struct Guard { int *p; __device__ ~Guard() { *p = 1; } };
__global__ void k(int *out) { Guard guard{ out }; }
