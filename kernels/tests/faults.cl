// The kernels of the fault tests. The conditional makes the build probe the driver.

#if __OPENCL_VERSION__ >= 120
kernel void gather(global int *out) {
    KEPT = SMALL + LARGE[7] + read_imagei(PICTURE, NEAREST, (int2)(0, 0)).x;
    *out = KEPT;
    COUNT++;
}
#endif

kernel void count() { COUNT++; }
