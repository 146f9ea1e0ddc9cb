// Holds the functions whose formula is the library's to the bounds in CUDA's Programming Guide. The kernel takes
// samples. The host's C++ compiler builds the rest, which reads them and compares them with `long double` arithmetic.

// A row has the most units of the last place for a `float` and a `double`, how `x` is chosen, the call, and its true value.
#define ROWS(f) \
    ROW(1, 1, anywhere, rcbrt##f(x), 1 / cbrtl(x)) \
    ROW(2, 1, anywhere, rhypot##f(x, y), 1 / sqrtl(x * x + y * y)) \
    ROW(3, 2, anywhere, norm3d##f(x, y, z), sqrtl(x * x + y * y + z * z)) \
    ROW(2, 1, anywhere, rnorm3d##f(x, y, z), 1 / sqrtl(x * x + y * y + z * z)) \
    ROW(3, 2, anywhere, norm4d##f(x, y, z, w), sqrtl(x * x + y * y + z * z + w * w)) \
    ROW(2, 1, anywhere, rnorm4d##f(x, y, z, w), 1 / sqrtl(x * x + y * y + z * z + w * w)) \
    ROW(5, 5, (sizeof(x) == 4 ? 14 : 38) * evenly, normcdf##f(x), normal(x)) \
    ROW(5, 5, 3 * evenly, normcdf##f(x), normal(x)) \
    ROW(2, 5, evenly, erfinv##f(x), inverse_erf(x, 1 - fabsl(x), result)) \
    ROW(2, 5, small, erfinv##f(x), inverse_erf(x, 1 - fabsl(x), result)) \
    ROW(4, 6, 1 + evenly, erfcinv##f(x), inverse_erf(1 - x, fminl(x, 2 - x), result)) \
    ROW(4, 6, small, erfcinv##f(x), inverse_erf(1 - x, x, result)) \
    ROW(5, 8, (1 + evenly) / 2, normcdfinv##f(x), -ROOT_2 * inverse_erf(1 - 2 * x, 2 * fminl(x, 1 - x), result / ROOT_2)) \
    ROW(5, 8, small / 2, normcdfinv##f(x), -ROOT_2 * inverse_erf(1 - 2 * x, 2 * x, result / ROOT_2)) \
    ROW(4, 4, 9 * evenly, erfcx##f(x), scaled_erfc(x)) \
    ROW(4, 4, 50 + 49 * evenly, erfcx##f(x), scaled_erfc(x)) \
    ROW(9, 7, 8 * evenly, j0##f(x), j0l(x)) \
    ROW(9, 7, 8 * evenly, j1##f(x), j1l(x)) \
    ROW(9, 7, 4 + 4 * evenly, y0##f(x), y0l(x)) \
    ROW(9, 7, 4 + 4 * evenly, y1##f(x), y1l(x)) \
    ROW(9, 7, small, y0##f(x), y0l(x)) \
    /* These bounds are absolute: 2.2e-6 and 5e-12, in units of the last place of 3. */ \
    ROW(9, 11258, 28 + 20 * evenly, 3 + j0##f(x), 3 + j0l(x)) \
    ROW(9, 11258, 28 + 20 * evenly, 3 + j1##f(x), 3 + j1l(x)) \
    ROW(9, 11258, 28 + 20 * evenly, 3 + y0##f(x), 3 + y0l(x)) \
    ROW(9, 11258, 28 + 20 * evenly, 3 + y1##f(x), 3 + y1l(x)) \
    ROW(9, 11258, 300 * evenly, 3 + jn##f(128, x), 3 + jnl(128, x)) \
    ROW(9, 11258, 492 + 300 * evenly, 3 + yn##f(128, x), 3 + ynl(128, x)) \
    ROW(6, 6, 30 * evenly, cyl_bessel_i0##f(x), std::cyl_bessel_il(0, fabsl(x))) \
    ROW(6, 6, 30 * evenly, cyl_bessel_i1##f(x), copysignl(std::cyl_bessel_il(1, fabsl(x)), x)) \
    /* Only NVIDIA's driver uses these, for `sin`, `cos` and `sincos`. The last four are near multiples of pi / 2. */ \
    ROW(2, 2, 7 * evenly, (T)__sine_or_cosine(x, false), sinl(x)) \
    ROW(2, 2, 7 * evenly, (T)__sine_or_cosine(x, true), cosl(x)) \
    ROW(2, 2, 0x1p30 * evenly, (T)one_of_both(x, false), sinl(x)) \
    ROW(2, 2, 0x1p30 * evenly, (T)one_of_both(x, true), cosl(x)) \
    ROW(2, 2, rint(0x1p29 * evenly) * M_PI_2, (T)__sine_or_cosine(x, false), sinl(x)) \
    ROW(2, 2, rint(0x1p29 * evenly) * M_PI_2, (T)__sine_or_cosine(x, true), cosl(x)) \
    ROW(2, 2, rint(99 * evenly) * M_PI_2, (T)one_of_both(x, false), sinl(x)) \
    ROW(2, 2, rint(99 * evenly) * M_PI_2, (T)one_of_both(x, true), cosl(x)) \
    ROW(0, 0, (float)fabs(anywhere), __frsqrt_rn(x), (float)(1 / sqrtl(x)))

#ifdef __CUDACC__

// It is from -1 to 1.
template <class T> __device__ T uniform(unsigned long long &state) {
    state = (state ^ state >> 29) * 0xd6e8feb86659fd93 + 0x9e3779b97f4a7c15;
    return (T)(long long)(state * 0xd6e8feb86659fd93) * (T)0x1p-63 * (T)0.999999;
}

__device__ double one_of_both(double x, bool is_cosine) {
    double sine, cosine;
    __sine_and_cosine(x, sine, cosine);
    return is_cosine ? cosine : sine;
}

// Each sample is `x`, `y`, `z`, `w` and the result. Each row's samples follow those of the row before.
#define ROW(float_ulps, double_ulps, input, call, truth) { \
        x = input; \
        T y = x * uniform<T>(state), z = x * uniform<T>(state), w = x * uniform<T>(state); \
        out[0] = x, out[1] = y, out[2] = z, out[3] = w, out[4] = call; \
        out += 5 * gridDim.x * blockDim.x; \
    }
#define KERNEL(Real, f, most_exponent, least_exponent) \
    __global__ void of_##Real(double *out) { \
        typedef Real T; \
        unsigned long long state = blockIdx.x * blockDim.x + threadIdx.x; \
        out += 5 * state; \
        T x, evenly = uniform<T>(state), anywhere = ldexp(evenly, (int)(most_exponent * uniform<T>(state))); \
        T small = ldexp((T)0.75 + evenly / 4, (int)(least_exponent * fabs(uniform<T>(state)))); \
        ROWS(f) \
    }
KERNEL(float, f, 126, -147)
KERNEL(double, , 1022, -1072)

#else

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

typedef long double Real;
const Real ROOT_2 = sqrtl(2), SLOPE = 2 / sqrtl(acosl(-1));

// Even here the rounding of the argument would show.
Real normal(Real x) {
    Real y = -x / ROOT_2, lost = (fmal(x, x, -(x * x)) / 2 - fmal(y, y, -(x * x) / 2)) / (2 * y);
    return (erfcl(y) - (y == 0 ? 0 : lost) * SLOPE * expl(-y * y)) / 2;
}

Real scaled_erfc(Real x) { return expl(x * x) * erfcl(x) * (1 + fmal(x, x, -(x * x))); }

// Newton's method, from the result that is being checked. `rest` is 1 - |x|.
Real inverse_erf(Real x, Real rest, Real guess) {
    Real y = fabsl(guess);
    for (int step = 0; step < 3; step++) y -= (rest > 0.5 ? erfl(y) - fabsl(x) : rest - erfcl(y)) / (SLOPE * expl(-y * y));
    return copysignl(y, x);
}

// As CUDA counts it, from the correctly rounded value.
template <class T> Real units_apart(Real result, Real truth) {
    T rounded = truth, size = fabsl(rounded);
    return result == rounded ? 0 : fabsl(result - rounded) / (std::nextafter(size, (T)INFINITY) - size);
}

#define ROW(float_ulps, double_ulps, input, call, truth) { \
        Real worst = 0, at = 0; \
        for (int index = 0; index < samples; index++) { \
            double sample[5]; \
            if (fread(sample, sizeof sample, 1, stdin) != 1) exit(2); \
            Real x = sample[0], y = sample[1], z = sample[2], w = sample[3], result = sample[4], error = units_apart<T>(result, truth); \
            if (!(error <= worst) && !std::isnan(worst)) worst = error, at = x; \
        } \
        is_within &= worst <= (sizeof(T) == 4 ? float_ulps : double_ulps); \
        printf("%s for %s, as %zu bytes: %Lg units at %.17Lg\n", #call, #input, sizeof(T), worst, at); \
    }

template <class T> bool check(int samples) {
    bool is_within = true;
    ROWS()
    return is_within;
}

int main(int, char **arguments) {
    bool are_floats_within = check<float>(atoi(arguments[1]));
    return !(check<double>(atoi(arguments[1])) && are_floats_within);
}

#endif
