// Accesses outside surfaces, and levels of detail of a texture that has only one.

// `plane` has 3 by 2 pixels, and `layers` has 2 layers of 2 by 1.
__global__ void look(int *out, cudaSurfaceObject_t plane, cudaSurfaceObject_t layers, cudaTextureObject_t picture) {
    int *next = out;
    for (int x = -1; x < 4; x++) *next++ = surf2Dread<int>(plane, 4 * x, 1, cudaBoundaryModeZero);
    for (int x = -1; x < 4; x++) *next++ = surf2Dread<int>(plane, 4 * x, x, cudaBoundaryModeClamp);
    *next++ = surf2Dread<int>(plane, 4, -1, cudaBoundaryModeZero);
    *next++ = surf2Dread<int>(plane, 4, 1, cudaBoundaryModeTrap);
    for (int layer = 0; layer < 3; layer++) {
        surf2DLayeredread(next++, layers, 8, 5, layer, cudaBoundaryModeClamp);
        surf2DLayeredread(next++, layers, 4, 0, layer, cudaBoundaryModeZero);
    }
    float level = 0;
    *next++ = tex2DLod<float>(picture, 0.75f, 0.25f, level++);
    *next++ = tex2DLod<float>(picture, 0.25f, 0.75f, 2 + level++);
    *next++ = tex2DGrad<float>(picture, 0.75f, 0.75f, make_float2(1, 0), make_float2(0, 1));
    *next++ = level;
}

// `canvas` has 3 by 2 pixels.
__global__ void paint(cudaSurfaceObject_t canvas) {
    int colour = 1, x = -4;
    surf2Dwrite(colour++, canvas, x, 0, cudaBoundaryModeZero);
    surf2Dwrite(colour++, canvas, x += 8, 0, cudaBoundaryModeZero);
    surf2Dwrite(colour++, canvas, x, 2, cudaBoundaryModeZero);
    surf2Dwrite(colour++, canvas, 40, 7, cudaBoundaryModeClamp);
    surf2Dwrite(colour++, canvas, -8, 1, cudaBoundaryModeClamp);
}
