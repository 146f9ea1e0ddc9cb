// The sine and cosine of a `double`, for NVIDIA's GPUs. The driver's own branch on the quadrant, so a warp often takes both
// ways. These choose by value. `kernels/tests/nvcc/accuracy.cu` holds them to CUDA's bound.
double __drivers_sin(double) __opencl__("sin");
double __drivers_cos(double) __opencl__("cos");

// What is left of an angle after whole quarter turns, by three parts of pi / 2. They are all positive, so a -0 stays one.
bool __is_reducible(double x) { return fabs(x) < 0x1p30; }
int __quarter_turns(double x) { return __double2int_rn(x * 0x1.45f306dc9c883p-1); }
double __rest_of_angle(double x, int quarters) {
    x = __fma_rn(quarters, -0x1.921fb54442d18p+0, x);
    x = __fma_rn(quarters, -0x1.1a62633145c06p-54, x);
    return __fma_rn(quarters, -0x1.c1cd129024e09p-107, x);
}

// For angles up to pi / 4. The coefficients interpolate at Chebyshev's points, and err by an eighth of the last place.
double __small_sine_or_cosine(double x, bool is_cosine) {
    double square = x * x, sum = is_cosine ? -0x1.907d7aebd5de5p-37 : 0x1.5e0af186af6e1p-33;
    sum = __fma_rn(sum, square, is_cosine ? 0x1.1eeb68b109172p-29 : -0x1.ae600a926c899p-26);
    sum = __fma_rn(sum, square, is_cosine ? -0x1.27e4fa17a41b4p-22 : 0x1.71de37961e4c6p-19);
    sum = __fma_rn(sum, square, is_cosine ? 0x1.a01a019f4e867p-16 : -0x1.a01a019e8357dp-13);
    sum = __fma_rn(sum, square, is_cosine ? -0x1.6c16c16c16966p-10 : 0x1.1111111110bb1p-7);
    sum = __fma_rn(sum, square, is_cosine ? 0x1.5555555555555p-5 : -0x1.5555555555555p-3);
    sum = __fma_rn(sum, square, is_cosine ? -0.5 : 0.0);
    return __fma_rn(sum, is_cosine ? square : x, is_cosine ? 1.0 : x);
}

// A cosine is the sine of a quarter turn more.
double __sine_or_cosine(double x, bool is_cosine) {
    if (!__is_reducible(x)) return is_cosine ? __drivers_cos(x) : __drivers_sin(x);
    int quarters = __quarter_turns(x), quadrant = quarters + is_cosine;
    double size = __small_sine_or_cosine(__rest_of_angle(x, quarters), quadrant & 1);
    return quadrant & 2 ? -size : size;
}

void __sine_and_cosine(double x, double &sine, double &cosine) {
    if (!__is_reducible(x)) {
        sine = __drivers_sin(x), cosine = __drivers_cos(x);
        return;
    }
    int quarters = __quarter_turns(x);
    double rest = __rest_of_angle(x, quarters);
    double odd = __small_sine_or_cosine(rest, false), even = __small_sine_or_cosine(rest, true);
    sine = quarters & 1 ? even : odd, cosine = quarters & 1 ? -odd : even;
    if (quarters & 2) sine = -sine, cosine = -cosine;
}

double sin(double x) {
    if constexpr (__has_ptx) return __sine_or_cosine(x, false);
    else return __drivers_sin(x);
}

double cos(double x) {
    if constexpr (__has_ptx) return __sine_or_cosine(x, true);
    else return __drivers_cos(x);
}

// The results may go to different address spaces.
void sincos(double x, double *sine, double *cosine) {
    double own_sine, own_cosine;
    if constexpr (__has_ptx) __sine_and_cosine(x, own_sine, own_cosine);
    else own_sine = sin(x), own_cosine = cos(x);
    *sine = own_sine, *cosine = own_cosine;
}
