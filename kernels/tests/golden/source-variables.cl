typedef struct { char tag; float3 position; } Body;
__device__ int counter = 5, untouched;
__constant__ float weights[] = { 0.5f, [3] = 2 };
global Body bodies[2] = { [1] = { 'b', (float3)(1, 2, 3) } };
kernel void k(global float *out) { *out = counter++ * weights[3] + bodies[1].position.z; }
