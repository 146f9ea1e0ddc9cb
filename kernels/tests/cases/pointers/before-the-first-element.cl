// expect: 1 4 1
// launches: 2
__device__ int small[2] = { 1, 2 };
__device__ int large[20000] = { 4 };
__device__ int *one_based[2] = { small - 1 }, *end;
kernel void k(global int *o) {
    if (end) { o[0] = one_based[0][1]; o[1] = one_based[1][100]; o[2] = end - large == 20000; }
    one_based[1] = large - 100;
    end = large + 20000;
}
