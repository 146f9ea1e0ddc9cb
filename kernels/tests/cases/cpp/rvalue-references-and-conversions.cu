// expect: 2 1 3
struct Cell { int v; __device__ operator int &() { return v; } };
struct Copy { int v; __device__ operator int() { return v; } };
struct Made { __device__ Made(Cell) {} };
__device__ int pick(int &&) { return 1; }
__device__ int pick(long) { return 2; }
__device__ int only(int &&) { return 1; }
__device__ int made(Made &&) { return 3; }
__global__ void k(int *out) {
    Cell cell = { 5 };
    Copy copy = { 6 };
    out[0] = pick(cell);
    out[1] = only(copy);
    out[2] = made(cell);
}
