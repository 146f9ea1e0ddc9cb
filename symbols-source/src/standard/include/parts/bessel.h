// Bessel's functions. Those of the orders 0 and 1 have three ranges:
//
// - Near 0, their power series (Abramowitz and Stegun, 9.1.10 and 9.1.11).
// - Up to about 15, Taylor's series about the nearest *anchor*. Bessel's equation gives all its terms from the value and the
//   slope there. Each zero is an anchor, so a result keeps its relative accuracy next to one.
// - Beyond that, Hankel's expansion (9.2.5 and 9.2.6).
//
// The series are not unrolled, since that makes a program with several calls very slow to build.
#pragma once
namespace __bessel {

// It is at `high + low`.
template <class T> struct Anchor { T high, low, value, slope; };

// These are `besseljzero`, `besselyzero`, `besselj` and `bessely` of Python's mpmath, at 50 digits. The second number is
// what the first lacks. Y has a pole at 0, so its series reach less far there, and it has anchors between its zeros too.
#define __ANCHOR(place, rest, value, slope) { (T)place, (T)(place - (T)place + rest), (T)value, (T)slope }
template <class T> constexpr Anchor<T> ANCHORS[24] = {
    // J0
    __ANCHOR(2.404825557695773, -1.176691651530894e-16, 0, -0.5191474972894667),
    __ANCHOR(5.520078110286311, 8.088597146146722e-17, 0, 0.34026480655836816),
    __ANCHOR(8.653727912911013, -2.92812607320779e-16, 0, -0.27145229992838193),
    __ANCHOR(11.791534439014281, 2.812956912778735e-16, 0, 0.23245983136472478),
    __ANCHOR(14.930917708487787, -7.070514505983074e-16, 0, -0.20654643307799603),
    // J1
    __ANCHOR(3.8317059702075125, -1.5269184090088067e-16, 0, -0.402759395702553),
    __ANCHOR(7.015586669815619, -9.414165653410389e-17, 0, 0.30011575252613254),
    __ANCHOR(10.173468135062722, 4.482162274768888e-16, 0, -0.2497048770578432),
    __ANCHOR(13.323691936314223, 2.600408064718813e-16, 0, 0.21835940724787295),
    __ANCHOR(16.470630050877634, -1.619019544798128e-15, 0, -0.1964653714686572),
    // Y0
    __ANCHOR(0.8935769662791675, 2.6596231539720385e-17, 0, 0.8794208024971948),
    __ANCHOR(1.5, 0.0, 0.38244892379775886, 0.4123086269739113),
    __ANCHOR(2.5, 0.0, 0.4980703596152319, -0.1459181379667858),
    __ANCHOR(3.957678419314858, -1.0764340697562706e-16, 0, -0.40254267177502423),
    __ANCHOR(7.086051060301773, -8.835285723085408e-17, 0, 0.3000976149104752),
    __ANCHOR(10.222345043496418, -7.967395050308809e-16, 0, -0.2497012375146848),
    __ANCHOR(13.361097473872764, -6.626109493712529e-16, 0, 0.21835829659767134),
    // Y1
    __ANCHOR(1.5, 0.0, -0.4123086269739113, 0.6573213417803664),
    __ANCHOR(2.197141326031017, -4.8259835876454966e-17, 0, 0.5207864124022675),
    __ANCHOR(3.25, 0.0, 0.37977777371708354, 0.17143220306783058),
    __ANCHOR(5.429681040794135, 4.162514026670377e-16, 0, -0.3403180455234406),
    __ANCHOR(8.596005868331169, 2.8415838340063664e-16, 0, 0.27145987731153354),
    __ANCHOR(11.749154830839881, 2.9466381668409186e-17, 0, -0.23246176601703875),
    __ANCHOR(14.897442128336726, -6.072148995506809e-16, 0, 0.2065471103565926),
};
#undef __ANCHOR

template <class T, int order, bool is_y> T about_anchor(T x) {
    int at = is_y ? 10 + 7 * order : 5 * order, last = at + (is_y ? 6 : 4);
    while (at < last && 2 * x > ANCHORS<T>[at].high + ANCHORS<T>[at + 1].high) at++;
    T place = ANCHORS<T>[at].high, value = ANCHORS<T>[at].value, slope = ANCHORS<T>[at].slope;
    T step = (x - place) - ANCHORS<T>[at].low, ratio = step / place, square = step * step;
    // These are the last four terms, the latest first.
    T a = slope * step, b = value, c = 0, d = 0, rest = 0;
#pragma unroll 1
    for (int k = 0; k < (sizeof(T) == 4 ? 18 : 40); k++) {
        T sum = (k + 1) * (2 * k + 1) * ratio * a + ((k * k - order) * ratio * ratio + square) * b + ratio * square * (2 * c + ratio * d);
        d = c, c = b, b = a;
        a = -sum / ((k + 1) * (k + 2));
        rest += a;
    }
    return value + fma(slope, step, rest);
}

template <class T, int order, bool is_y> T near_zero(T x) {
    // `weighted` has each term times the sum of two harmonic numbers.
    T quarter = -x * x / 4, term = 1, harmonic = order, rest = 0, weighted = order;
#pragma unroll 1
    for (int k = 1; k < (sizeof(T) == 4 ? 8 : 13); k++) {
        term *= quarter / (k * (k + order));
        harmonic += (T)1 / k + (T)1 / (k + order);
        rest += term;
        weighted += harmonic * term;
    }
    T scale = order ? x / 2 : 1, j = fma(scale, rest, scale);
    if (!is_y) return j;
    // The constant is Euler's, less the logarithm of 2.
    T regular = (log(x) - (T)0.11593151565841245) * j - scale * weighted / 2;
    return order ? (T)M_2_PI * regular - (T)M_2_PI / x : (T)M_2_PI * regular;
}

// Term `k` of the asymptotic series, given the one before.
template <class T> T next_term(T term, int order, int k, T x) { return term * ((4 * order - (2 * k - 1) * (2 * k - 1)) / (T)(8 * k)) / x; }

template <class T, int order, bool is_y> T far_out(T x) {
    T term = 1, p = 1, q = 0;
#pragma unroll 1
    for (int k = 1; k < (sizeof(T) == 4 ? 8 : 28); k += 2) {
        term = next_term(term, order, k, x);
        q += term;
        term = -next_term(term, order, k + 1, x);
        p += term;
    }
    // The phase is x less an odd multiple of pi / 4, which must not be rounded. These are its sine and cosine times sqrt(2).
    T sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    T sine = order ? -sum : difference, cosine = order ? difference : sum;
    return (is_y ? p * sine + q * cosine : p * cosine - q * sine) * (T)(M_2_SQRTPI / 2) / sqrt(x);
}

// `x` is not negative.
template <class T, int order, bool is_y> T of_low_order(T x) {
    constexpr T end_of_series = is_y ? (order ? 1.2 : 0.65) : (order ? 2 : 1.4);
    if (x < end_of_series) return near_zero<T, order, is_y>(x);
    if (x < (T)14.9) return about_anchor<T, order, is_y>(x);
    return isinf(x) ? 0 : far_out<T, order, is_y>(x);
}

template <class T, int order> T first_kind(T x) {
    T size = of_low_order<T, order, false>(fabs(x));
    return order && signbit(x) ? -size : size;
}

template <class T, int order> T second_kind(T x) { return x == 0 ? (T)-INFINITY : x < 0 ? (T)NAN : of_low_order<T, order, true>(x); }

// The recurrence, from the orders 0 and 1. For J it is stable only while the order is below `x`.
template <class T> T upwards(int order, T x, T current, T next) {
    for (int k = 1; k <= order && !isinf(current); k++) {
        T after = 2 * (T)k / x * next - current;
        current = next, next = after;
    }
    return current;
}

// From `x` on, the ratio of each order to the one before is a continued fraction, which is summed downwards.
template <class T> T first_kind(int order, T x) {
    if (order < 0 || isnan(x)) return NAN;
    T size = fabs(x), ratio = 0, product = 1;
    int reached = size < order ? (int)size : order;
    if (reached < order) {
        for (long long k = order + 12ll + (int)(8 * cbrt((T)order)); k > reached && product != 0; k--) {
            ratio = size / (2 * (T)k - size * ratio);
            if (k <= order) product *= ratio;
        }
    }
    T result = product * upwards(reached, size, first_kind<T, 0>(size), first_kind<T, 1>(size));
    return order % 2 && signbit(x) && !isinf(x) ? -result : result;
}

template <class T> T second_kind(int order, T x) { return order < 0 ? (T)NAN : upwards(order, x, second_kind<T, 0>(x), second_kind<T, 1>(x)); }

// The power series has only positive terms (9.6.10). It is steep, so `error` follows what x^2 and the quotients lose. The
// asymptotic one (9.7.1) takes the exponential in halves, since that overflows before the result does.
template <class T, int order> T modified(T x) {
    T size = fabs(x);
    if (size < (sizeof(T) == 4 ? 10 : 20)) {
        T half = size / 2, quarter = half * half, lost = fma(half, half, -quarter), sum = 1, error = 0;
#pragma unroll 1
        for (int k = sizeof(T) == 4 ? 18 : 38; k > 0; k--) {
            T divisor = k * (k + order), dividend = fma(sum, quarter, divisor), next = dividend / divisor;
            error = (error * quarter + sum * lost + fma(-next, divisor, dividend)) / divisor;
            sum = next;
        }
        sum += error;
        return order ? sum * x / 2 : sum;
    }
    T term = 1, rest = 0, root = exp(size / 2);
#pragma unroll 1
    for (int k = 1; k < (sizeof(T) == 4 ? 14 : 30); k++) {
        term = -next_term(term, order, k, size);
        rest += term;
    }
    T scaled = root * (T)0.3989422804014327 / sqrt(size), result = isinf(root) ? root : fma(scaled, rest, scaled) * root;
    return order ? copysign(result, x) : result;
}

}

#define __BESSEL(T, f) \
    T j0##f(T x) { return __bessel::first_kind<T, 0>(x); } \
    T j1##f(T x) { return __bessel::first_kind<T, 1>(x); } \
    T jn##f(int order, T x) { return __bessel::first_kind(order, x); } \
    T y0##f(T x) { return __bessel::second_kind<T, 0>(x); } \
    T y1##f(T x) { return __bessel::second_kind<T, 1>(x); } \
    T yn##f(int order, T x) { return __bessel::second_kind(order, x); } \
    T cyl_bessel_i0##f(T x) { return __bessel::modified<T, 0>(x); } \
    T cyl_bessel_i1##f(T x) { return __bessel::modified<T, 1>(x); }
__BESSEL(double, ) __BESSEL(float, ) __BESSEL(float, f)
#undef __BESSEL
