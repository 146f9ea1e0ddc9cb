// The functions of real numbers that OpenCL C lacks. `kernels/tests/nvcc/accuracy.cu` holds each to CUDA's bound.
//
// Most take a rough result and correct it. `fma(a, b, -(a * b))` is the part of a product that rounding has lost.

// One step of Newton's method.
template <class T> T __reciprocal_cube_root(T x) {
    T root = 1 / cbrt(x);
    if (root == 0 || !isfinite(root)) return root;
    T first = x * root, second = root * root;
    T error = fma(-first, second, (T)1) - fma(x, root, -first) * second - first * fma(root, root, -second);
    return fma(root, error / 3, root);
}

// Adds a square that is below 4 to a sum that is from 16 to 32, so that the sum's change is exact.
template <class T> void __add_square(T part, T &sum, T &lost) {
    T next = fma(part, part, sum);
    lost += fma(part, part, sum - next);
    sum = next;
}

// The length of a vector, or its reciprocal. The parts are scaled first, so that no square overflows.
template <bool is_reciprocal, class T> T __length(T x, T y, T z = 0, T w = 0) {
    T largest = fmax(fmax(fabs(x), fabs(y)), fmax(fabs(z), fabs(w)));
    if (largest == 0 || !isfinite(largest)) {
        T length = isinf(largest) ? largest : fabs(x + y + z + w);
        return is_reciprocal ? 1 / length : length;
    }
    int exponent = ilogb(largest);
    T sum = 16, lost = 0;
    __add_square(ldexp(x, -exponent), sum, lost);
    __add_square(ldexp(y, -exponent), sum, lost);
    __add_square(ldexp(z, -exponent), sum, lost);
    __add_square(ldexp(w, -exponent), sum, lost);
    sum -= 16;
    T root = sqrt(sum + lost);
    if constexpr (!is_reciprocal) return ldexp(root, exponent);
    root = 1 / root;
    T product = sum * root;
    T error = fma(-product, root, (T)1) - (fma(sum, root, -product) + lost * root) * root;
    return ldexp(fma(root, error / 2, root), -exponent);
}

template <class T, int count> T __polynomial(T t, const T (&terms)[count]) {
    T sum = 0;
#pragma unroll
    for (int term = 0; term < count; term++) sum = fma(sum, t, terms[term]);
    return sum;
}

// Chebyshev fits of `(1 + x) * normcdf(-x) * exp(x * x / 2) - 1 / 2` in `t = (x - 4) / (x + 4)`, up to an `x` of 15 and of 40.
float __normal_tail(float t) {
    float terms[] = {
        -7.43745442e-05f, -6.67371849e-05f, 0.000690844856f, -0.000299918761f, -0.00500214085f, 0.0179394495f,
        -0.0321978154f, 0.0286000328f, 0.0139996366f, -0.096703468f, -0.0279467936f,
    };
    return __polynomial(t, terms);
}

double __normal_tail(double t) {
    double terms[] = {
        -8.021393100262695e-10, -1.576226490491662e-09, 6.268135725359487e-09, 1.776183188385037e-08,
        -1.9907797909474972e-08, -1.1116003136701888e-07, 1.42485002339593e-09, 5.521195332242644e-07,
        4.0453496074040365e-07, -2.6129632472369104e-06, -3.4322292663927294e-06, 1.3626886779207572e-05,
        2.1250059867512045e-05, -8.785318732035834e-05, -9.443025611294547e-05, 0.0006948971050647634,
        -0.0002856230976918773, -0.005002378591084706, 0.017936097479653624, -0.032197837428084124, 0.028600364053551482,
        0.013999634724425385, -0.09670347732652582, -0.02794679349015532,
    };
    return __polynomial(t, terms);
}

// Drivers' `erfc` is not exact enough for this.
template <class T> T __normal_distribution(T x) {
    T size = fabs(x), square = x * x;
    if (size > (sizeof(T) == 4 ? 15 : 40)) return x > 0;
    T fit = __normal_tail((size - 4) / (size + 4)), reciprocal = 1 / (1 + size), ratio = ((T)0.5 + fit) * reciprocal;
    T lost = (fma(-ratio, size, (T)0.5) - ratio + fit) * reciprocal - ratio * fma(x, x, -square) / 2;
    T bell = exp(-square / 2), tail = fma(bell, ratio, bell * lost);
    return x > 0 ? 1 - tail : tail;
}

// `erf(y) - x` by Maclaurin's series, for a `y` below 1. The first term nearly cancels, and is exact.
template <class T> T __erf_less(T y, T x) {
    // The scale is `high + low`. The last number is what a `double` lacks of it.
    constexpr T high = M_2_SQRTPI, low = (M_2_SQRTPI - high) + 1.533545961316588e-17;
    T square = y * y, series = 0;
    for (int n = sizeof(T) == 8 ? 17 : 10; n > 0; n--) series = (series + (T)1 / (2 * n + 1)) * -square / n;
    return fma(y * high, series, fma(y, high, -x) + y * low);
}

// The step to the `y` whose `erfc` has this logarithm, by the asymptotic series. It serves where `erfc` underflows.
template <class T> T __step_in_tail(T y, T logarithm) {
    T small = 1 / (2 * y * y), series = 0;
    for (int odd = 9; odd > 0; odd -= 2) series = -odd * small * (1 + series);
    return (fma(y, y, logarithm) + log(y * (T)(2 / M_2_SQRTPI)) - log1p(series)) / (2 * y + 1 / y);
}

// Halley's method, from a first guess that is within a few thousandths. `rest` is 1 - |x|, which may be more precise.
template <class T> T __inverse_erf(T x, T rest) {
    constexpr T tail = sizeof(T) == 8 ? 1e-290 : 1e-30;
    if (!(rest > 0)) return rest == 0 ? copysign((T)INFINITY, x) : (T)NAN;
    T size = fabs(x), logarithm = size < (T)0.5 ? log1p(-size * size) : log(rest * (2 - rest));
    T half = (T)4.33 + logarithm / 2, y = sqrt(fabs(sqrt(half * half - logarithm / (T)0.147) - half));
    for (int step = 0; step < 4; step++) {
        if (rest < tail) {
            y -= __step_in_tail(y, log(rest));
        } else {
            T error = size < (T)0.75 ? __erf_less(y, size) : rest - erfc(y), slope = (T)M_2_SQRTPI * exp(-y * y);
            y -= error / (slope + y * error);
        }
    }
    return copysign(y, x);
}

#define __OF_ONE(T, f) \
    T rcbrt##f(T x) { return __reciprocal_cube_root(x); } \
    T normcdf##f(T x) { return __normal_distribution(x); } \
    T erfinv##f(T x) { return __inverse_erf(x, 1 - fabs(x)); } \
    T erfcinv##f(T x) { return __inverse_erf(1 - x, x < 1 ? x : 2 - x); } \
    T normcdfinv##f(T x) { return 0 - (T)M_SQRT2 * erfcinv##f(2 * x); }
__OF_ONE(double, ) __OF_ONE(float, ) __OF_ONE(float, f)

// These have no overload for `float`.
#define __LENGTHS(T, f) \
    T rhypot##f(T x, T y) { return __length<true>(x, y); } \
    T norm3d##f(T x, T y, T z) { return __length<false>(x, y, z); } \
    T rnorm3d##f(T x, T y, T z) { return __length<true>(x, y, z); } \
    T norm4d##f(T x, T y, T z, T w) { return __length<false>(x, y, z, w); } \
    T rnorm4d##f(T x, T y, T z, T w) { return __length<true>(x, y, z, w); }
__LENGTHS(double, ) __LENGTHS(float, f)

// Correctly rounded. `x` is scaled to `bits` / 2^23, from 1 to 4, whose result is `root` / 2^24. Halfway to the next
// root is too little if (2 * root + 1)^2 * bits < 2^73. The two are so near that the low 64 bits decide.
float __frsqrt_rn(float x) {
    if (!(x > 0) || isinf(x)) return rsqrt(x);
    int half_exponent = ilogb(x) >> 1;
    float scaled = ldexp(x, -2 * half_exponent);
    unsigned long long bits = (unsigned)(scaled * 0x1p23f), root = (unsigned)(rsqrt(scaled) * 0x1p24f);
    while ((long long)((2 * root + 1) * (2 * root + 1) * bits) < 0) root++;
    while ((long long)((2 * root - 1) * (2 * root - 1) * bits) > 0) root--;
    return ldexp((float)(unsigned)root, -24 - half_exponent);
}

#undef __LENGTHS
#undef __OF_ONE
