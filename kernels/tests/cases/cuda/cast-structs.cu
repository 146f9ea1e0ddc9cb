// expect: 4 2 6 5 3 9
// golden: cpu
struct Point { float x, y, z; };
__device__ Point kept[2] = { { 1, 2, 3 }, { 7, 8, 9 } };
__device__ float at(const void *bytes, int index) { return ((const float *)bytes)[index]; }
__global__ void k(int *out) {
    Point points[2] = { { 1, 2, 3 }, { 4, 5, 6.0f + out[9] } };
    float3 vectors[1][2] = { { { 1, 2, 3 }, { 4, 5, 6.0f + out[9] } } };
    static float *flat = (float *)kept;
    out[0] = ((float *)points)[3];
    out[1] = reinterpret_cast<float (&)[3]>(points[0])[1];
    out[2] = ((float *)vectors)[5 + out[9]];
    out[3] = at(points, 4);
    out[4] = ((float *)kept)[2];
    out[5] = flat[5];
}
