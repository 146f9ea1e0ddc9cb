// expect: 1011 101 110
// options: -cl-single-precision-constant
#include <math.h>
int f(int i) {
    float values[3] = { NAN, -INFINITY, 2 }, x = values[i];
    return 1000 * isunordered(x, 1) + 100 * islessgreater(x, 1.0f) + 10 * !signbit(i ? x : 0.0f) + !isnormal(x) * (i != 1 || isinf(x));
}
