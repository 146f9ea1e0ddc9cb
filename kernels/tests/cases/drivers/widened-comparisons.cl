// expect: -5 1 1 0 1 3
int is_below(long a, long b) { return a < b; }
kernel void k(global int *out) {
    int negative = out[63] - 5;
    long a = negative;
    out[0] = a < 1L ? a : 1L;
    out[1] = a <= 100000;
    out[2] = 0L > negative;
    out[3] = a >= -3;
    out[4] = is_below(negative, 0);
    switch (out[1]) { case 1L < 2: out[5] = 3; }
}
