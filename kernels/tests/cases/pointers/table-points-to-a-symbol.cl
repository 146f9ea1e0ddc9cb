// expect: 98 3
// host: b=12
__device__ int a = 1, b = 2;
static const struct { const char *name; int *value; } settings[] = { { "a", &a }, { "b", &b } };
__device__ const int *literal = (const int[]){ 3, 4 };
kernel void k(global int *o) {
    o[0] = settings[1 + o[9]].name[0];
    *settings[1 + o[9]].value += 10;
    o[1] = *literal;
}
