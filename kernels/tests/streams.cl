// The kernels of the stream and interoperation tests.

kernel void grow() { VALUE = VALUE * 10 + STEP; }
kernel void report(global int *out) { *out = VALUE; }
kernel void apart(global int *out) { *out = LARGE[1] += 2; }
kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount * STEP + SHARED[0] + VALUE; }
kernel void spin(global uint *out) { for (int i = 0; i < 20000; i++) *out = *out * 1664525 + 1013904223; }
