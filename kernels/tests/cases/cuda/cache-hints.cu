// expect: -3 -300 7 -5 -2 9 15 1234 -4 8 6 11 12 -9 -700 2 40 21 4 32
// golden: nvidia
// Only a number or a vector in global memory takes a hint on NVIDIA's GPUs. All else is a plain access.
struct Pair { int first, second; };
struct Mixed { float4 four; int2 two; double real; long long wide; Pair pair; float single; short middle; signed char narrow; };
__device__ Mixed source = { { 1, 2, 3, 4 }, { 6, 9 }, -2.5, -5, { 3, 8 }, 7.5f, -300, -3 }, target;
__constant__ int table[2] = { 11, 13 };

__global__ void k(int *__restrict__ out) {
    __shared__ int shared;
    int own = shared = 6;
    out[0] = __ldg(&source.narrow);
    out[1] = __ldg(&source.middle);
    out[2] = __ldcs(&source.single);
    out[3] = __ldlu(&source.wide);
    out[4] = __ldg(&source.real);
    out[5] = __ldg(&source.two).y;
    out[6] = __ldcs(&source.two).x + source.two.y;
    float4 four = __ldg(&source.four);
    out[7] = 1000 * four.x + 100 * four.y + 10 * four.z + four.w;
    __stcs(out + 8, -4);
    out[9] = __ldg(&source.pair).second;
    out[10] = __ldcs(&own);
    out[11] = __ldg(table);
    __stcs(&shared, 12);
    out[12] = __ldcs(&shared);
    __stcs(&target.narrow, -9);
    __stcs(&target.middle, -700);
    __stcs(&target.real, 2.5);
    __stcs(&target.four, make_float4(10, 20, 30, 40));
    __stcs(&target.two, make_int2(20, 21));
    out[13] = __ldcs(&target.narrow);
    out[14] = target.middle;
    out[15] = target.real;
    out[16] = target.four.w;
    out[17] = target.two.y;
    out[18] = -out[8];
    out[19] = 32 + blockIdx.x + threadIdx.x;
}
