// expect: 16 15 0 6
// golden: cpu
struct local { int global, half; };
__device__ int kernel(local private_, int constant) { return private_.global + private_.half * constant; }
__device__ int step = 3, uchar[2] = { 4, 5 };
__device__ float dot(float a, float b) { return a - b; }
__global__ void k(int *out) {
  int barrier = 1, get_local_id = 2, read_only = 3, restrict = 4, M_PI_F = 5;
  out[0] = kernel({ barrier, get_local_id }, read_only) + restrict + M_PI_F;
  out[1] = step + uchar[1] + dot(9, 2);
  goto global;
  out[2] = 1;
global:
  int length = 6;
  out[3] = length;
}
