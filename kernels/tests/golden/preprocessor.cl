// options: -D SIDE=4 -cl-mad-enable
#define KERNEL(name) kernel void name##_kernel(global float *out)
#define AT(i) TABLE[(i) % SIDE]
#if __OPENCL_VERSION__ >= 120
KERNEL(modern) {
  #pragma unroll
  for (int i = 0; i < SIDE; i++) out[i] = AT(i) * M_PI_F;
}
#else
KERNEL(ancient) { *out = 0; }
#endif
