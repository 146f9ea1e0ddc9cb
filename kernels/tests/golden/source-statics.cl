__device__ int next_ticket(void) { static global int counter = 100; return counter++; }
static __device__ uint histogram[100000] = { 7 };
kernel void k() { histogram[next_ticket()]++; }
