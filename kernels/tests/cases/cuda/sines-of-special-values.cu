// expect: 1 1 1 1 1 1 1 1
// NVIDIA's driver gets these functions for `sin`, `cos` and `sincos` of a `double`.
__global__ void k(int *out) {
    double zero = out[0], sine, cosine;
    out[0] = signbit(__sine_or_cosine(-zero, false)) && !signbit(__sine_or_cosine(zero, false));
    out[1] = __sine_or_cosine(zero, true) == 1 && __sine_or_cosine(-zero, true) == 1;
    out[2] = __sine_or_cosine(zero + 1e-300, false) == 1e-300;
    out[3] = __sine_or_cosine(zero + M_PI_2, false) == 1 && __sine_or_cosine(zero + M_PI, true) == -1;
    out[4] = isnan(__sine_or_cosine(zero + HUGE_VAL, true)) && isnan(__sine_or_cosine(zero + NAN, false));
    out[5] = fabs(__sine_or_cosine(zero + 1e22, false) + 0.8522008497671888) < 1e-15;
    __sine_and_cosine(-zero, sine, cosine);
    out[6] = sine == 0 && signbit(sine) && cosine == 1;
    __sine_and_cosine(zero + 1e22, sine, cosine);
    out[7] = fabs(sine + 0.8522008497671888) < 1e-15 && fabs(cosine - 0.5232147853951389) < 1e-15;
}
