// expect: 1039 107 10111
#include <math.h>
#include <stdlib.h>
int f(int i) {
    int exponent;
    double whole;
    if (i == 0) return pow(2, 10) + fmax(3, 2.5f) + sqrt(144 + i) + 0.25;
    if (i == 1) return frexp(48, &exponent) * 100 + exponent + modf(25.5, &whole) * 2 + whole + abs(-1) - labs(-1);
    return isnan(NAN) + 10 * !!isinf(-HUGE_VAL) + 100 * !!signbit(-0.0) + 1000 * isfinite(INFINITY) + 10000 * (0.5 ? 1 : 0);
}
