// expect: 1 15 3
// golden: cpu
#include <stdbool.h>
#include <stddef.h>
struct pixel { bool on; short float4, constant; double image2d_t; };
enum { uint = 3, read_only };
static int min(int a, int b) { return a + b; }
static int barrier(struct pixel private) { return private.float4 + private.constant; }
int f(int i) {
    struct pixel local = { .on = 5, .constant = read_only, .float4 = uint };
    auto int dot = offsetof(struct pixel, image2d_t);
    return i == 0 ? local.on : i == 1 ? min(dot, barrier(local)) : sizeof 'a' - 1;
}
