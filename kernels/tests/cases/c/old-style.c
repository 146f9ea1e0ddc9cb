// expect: 7 12 17
// golden: cpu
int scaled();
static int add(a, b) int a; short b; { return a + b; }
int f(int i) { return add(scaled(i, 5.0), 7); }
int scaled(int n, double by) { return n * by; }
