// expect: 27 28 29
static const double table[] = { 0.5L, -1.5L };
static double twice(double x) { return 2 * x; }
static double four(void) { return 4.0L; }
int f(int i) { double x = (2.5L); return i + 4 * x + twice(3.0L) + 2 * (double)4.0L + four() + table[0] + table[1]; }
