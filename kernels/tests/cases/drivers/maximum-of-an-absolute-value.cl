// expect: 3 3 3 3 4 5
static float larger(float a, float b) { return a == b ? a : fmax(a, b); }
kernel void k(global int *out) {
    float x = out[9] - 3;
    out[0] = larger(fabs(x), 0);
    float a = fabs(x + out[10]), b = copysign(x + out[11], 1.0f);
    out[1] = a >= 0 ? max(a, 0.0f) : a;
    out[2] = b == 0 ? b : fmax(b, 0);
    float2 both = fmax((float2)(-x, x), 0.0f);
    out[3] = both.x + both.y;
    out[4] = fmax(NAN + x, 4.0f);
    out[5] = fmax(5.0f, NAN + x);
}
