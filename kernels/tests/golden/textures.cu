texture<float, 2> plane;
texture<int> line;
__device__ float twice(cudaTextureObject_t from, float x) { return 2 * tex2D<float>(from, x, 0.5f); }
__global__ void k(float *out, cudaTextureObject_t picture, cudaSurfaceObject_t canvas) {
    float2 pair = tex2D<float2>(picture, 1, 2);
    out[0] = twice(picture, pair.x) + tex2D(plane, pair.y, 0) + tex1Dfetch(line, threadIdx.x);
    surf2Dwrite(out[1], canvas, 4 * threadIdx.x, 0);
}
