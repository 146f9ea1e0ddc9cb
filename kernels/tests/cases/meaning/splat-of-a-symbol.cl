// expect: 6 16 2 2 2 2 3 -1 -1 -1
// options: -symbols-freeze
// A cast to a vector stays one, and does not become a vector literal, whatever its operand turns into.
typedef struct { float a, b; } Pair;
__device__ float4 lanes = (float4)(3, 0, 0, 0);
__constant__ float weights[2] = { 1, 2 };
__device__ Pair pair = { 1, 2 };
__device__ float data[2] = { 1, 2 }, *stored = data;
constant float table[100] = { 1, 2 };
__constant__ int2 counts = { 3, 4 };
__constant__ bool passed = true;
__device__ bool kept = true;
constant bool folded = true;

kernel void k(global int *out) {
    int one = out[20] + 1;
    out[0] = round(length((float4)lanes.x));
    out[1] = sizeof((float4)lanes.x);
    out[2] = ((float4)weights[one]).z;
    out[3] = ((float4)pair.b).z;
    out[4] = ((float4)stored[1]).z;
    out[5] = ((float4)table[one]).z;
    for (int i = 0; i < counts.x; i++) out[6] += ((int4)counts.x).y / 3;
    out[7] = ((int2)passed).x;
    out[8] = ((int2)kept).x;
    out[9] = ((int2)folded).x;
}
