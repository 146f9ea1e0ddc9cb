// expect: 6 7 30 5
// link: more/library.cu more/helper.cl
// golden: cpu
struct Counter { int n; __device__ int next(); };
extern __device__ int start;
__device__ int scale(int), scale(float);
extern "C" __device__ int from_opencl(int);
__global__ void k(int *out) {
  Counter counter = { start };
  out[0] = counter.next();
  out[1] = counter.next();
  out[2] = scale(1) + scale(1.0f);
  out[3] = from_opencl(4);
}
