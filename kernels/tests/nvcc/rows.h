// What `values.cu` evaluates. A row is `ROW(units of the last place by which it may differ from nvcc's, expression)`.

// The inputs.
ROW(0, x) ROW(0, y) ROW(0, z) ROW(0, w) ROW(0, a) ROW(0, b) ROW(0, c) ROW(0, d)
ROW(0, i) ROW(0, j) ROW(0, k) ROW(0, l) ROW(0, m) ROW(0, n)

#define ONE(ulps, name) ROW(ulps, name##f(x)) ROW(ulps, name(x)) ROW(ulps, name(a))
#define TWO(ulps, name) ROW(ulps, name##f(x, y)) ROW(ulps, name(x, y)) ROW(ulps, name(a, b))
#define EXACT(...) ROW(0, __VA_ARGS__)

// Each of these has one right result.
ONE(0, ceil) ONE(0, fabs) ONE(0, floor) ONE(0, ilogb) ONE(0, llrint) ONE(0, llround) ONE(0, logb) ONE(0, lrint) ONE(0, lround)
ONE(0, nearbyint) ONE(0, rint) ONE(0, round) ONE(0, sqrt) ONE(0, trunc)
TWO(0, copysign) TWO(0, fdim) TWO(0, fmax) TWO(0, fmin) TWO(0, fmod) TWO(0, nextafter) TWO(0, remainder)
EXACT(isnan(x)) EXACT(isnan(a)) EXACT(isinf(x)) EXACT(isinf(a)) EXACT(isfinite(x)) EXACT(isfinite(a)) EXACT(signbit(x)) EXACT(signbit(a))
EXACT(abs(x)) EXACT(abs(a)) EXACT(x / y) EXACT(a / b) EXACT(fdividef(x, y)) EXACT(__saturatef(x))
EXACT(min(x, y)) EXACT(max(x, y)) EXACT(min(a, b)) EXACT(max(a, b)) EXACT(min(x, b)) EXACT(max(x, b)) EXACT(min(a, y)) EXACT(max(a, y))
EXACT(fmaxf(x, 0)) EXACT(fminf(0, x)) EXACT(fmaxf(fabsf(z), 0)) EXACT(fmax(fabs(c), 0.0)) EXACT(fminf(fabsf(z), 0))
EXACT(fmaf(x, y, z)) EXACT(fma(x, y, z)) EXACT(fma(a, b, c))
EXACT(ldexpf(x, j)) EXACT(ldexp(x, j % 200)) EXACT(ldexp(a, j)) EXACT(ldexp(a, j % 1200)) EXACT(scalbnf(x, j)) EXACT(scalbn(x, j % 200)) EXACT(scalbn(a, j))
#define PARTS(f, x, y, whole) \
    EXACT(frexp##f(x, &i1)) EXACT(frexp##f(x, &i1), i1) EXACT(modf##f(x, &whole)) EXACT(modf##f(x, &whole), whole) \
    EXACT(remquo##f(x, y, &i1)) EXACT(isnan(remquo##f(x, y, &i1)) ? 0 : i1)
PARTS(f, x, y, f1) PARTS(, x, y, f1) PARTS(, a, b, d1)

// The driver computes these. OpenCL allows it up to 16 units, and CUDA allows itself up to 11.
#define DRIVERS(name) ONE(27, name)
DRIVERS(acos) DRIVERS(acosh) DRIVERS(asin) DRIVERS(asinh) DRIVERS(atan) DRIVERS(atanh) DRIVERS(cbrt) DRIVERS(cos) DRIVERS(cosh)
DRIVERS(cospi) DRIVERS(erf) DRIVERS(erfc) DRIVERS(exp) DRIVERS(exp10) DRIVERS(exp2) DRIVERS(expm1) DRIVERS(lgamma) DRIVERS(log)
DRIVERS(log10) DRIVERS(log1p) DRIVERS(log2) DRIVERS(rsqrt) DRIVERS(sin) DRIVERS(sinh) DRIVERS(sinpi) DRIVERS(tan) DRIVERS(tanh)
DRIVERS(tgamma) TWO(27, atan2) TWO(27, hypot) TWO(27, pow)
ROW(27, powf(x, j % 40)) ROW(27, pow(x, j % 40)) ROW(27, pow(a, j % 40)) ROW(27, pow(a, j)) ROW(27, pow(i, j % 40)) ROW(27, pow(x, b)) ROW(27, sqrt(i))
#define BOTH(name, x, sine, cosine) ROW(27, name(x, &sine, &cosine), sine) ROW(27, name(x, &sine, &cosine), cosine)
BOTH(sincosf, x, f1, f2) BOTH(sincos, x, f1, f2) BOTH(sincos, a, d1, d2) BOTH(sincospif, x, f1, f2) BOTH(sincospi, x, f1, f2) BOTH(sincospi, a, d1, d2)

// The formula of these is the library's. Both sides may be off by CUDA's bound, which `accuracy.cu` holds ours to.
ONE(2, rcbrt) ONE(10, erfinv) ONE(12, erfcinv) ONE(10, normcdf) ONE(16, normcdfinv)
ROW(4, rhypotf(x, y)) ROW(2, rhypot(x, y)) ROW(2, rhypot(a, b))
#define NORM(ulps, name) \
    ROW(ulps, name##3df(x, y, z)) ROW(ulps, name##3d(x, y, z)) ROW(ulps, name##3d(a, b, c)) \
    ROW(ulps, name##4df(x, y, z, w)) ROW(ulps, name##4d(x, y, z, w)) ROW(ulps, name##4d(a, b, c, d))
NORM(6, norm) NORM(4, rnorm)

// The fast intrinsics have bounds only in a range, and some have absolute ones.
#define FAST(...) ROW(1024, __VA_ARGS__)
#define ANGLE (isfinite(x) ? fmodf(x, 3) : x)
FAST(__sinf(ANGLE) + 2) FAST(__cosf(ANGLE) + 2) FAST(__tanf(ANGLE / 3) + 2) FAST(__sincosf(ANGLE, &f1, &f2), f1 + 2 * f2 + 4)
FAST(__expf(x)) FAST(__exp10f(x)) FAST(__logf(x) + 200) FAST(__log2f(x) + 200) FAST(__log10f(x) + 200) FAST(__powf(x, y)) FAST(__fdividef(x, y))

#define ARITHMETIC(mode) \
    EXACT(__fadd_##mode(x, y)) EXACT(__fsub_##mode(x, y)) EXACT(__fmul_##mode(x, y)) EXACT(__fdiv_##mode(x, y)) \
    EXACT(__dadd_##mode(a, b)) EXACT(__dsub_##mode(a, b)) EXACT(__dmul_##mode(a, b)) EXACT(__ddiv_##mode(a, b))
ARITHMETIC(rn)
ARITHMETIC(rz) ARITHMETIC(ru) ARITHMETIC(rd)
EXACT(__frcp_rn(x)) EXACT(__drcp_rn(a)) EXACT(__fsqrt_rn(x)) EXACT(__dsqrt_rn(a)) EXACT(__frsqrt_rn(x)) EXACT(__frsqrt_rn(fabsf(y)))
EXACT(__fmaf_rn(x, y, z)) EXACT(__fma_rn(a, b, c)) EXACT(__fadd_rn(__fmul_rn(x, y), z)) EXACT(__dadd_rn(__dmul_rn(a, b), c))

// Conversions.
#define MODES(name, value) EXACT(name##_rn(value)) EXACT(name##_rz(value)) EXACT(name##_ru(value)) EXACT(name##_rd(value))
#define TO_INTEGERS(real, x) MODES(__##real##2int, x) MODES(__##real##2uint, x) MODES(__##real##2ll, x) MODES(__##real##2ull, x)
TO_INTEGERS(float, x) TO_INTEGERS(double, a) MODES(__double2float, a)
MODES(__int2float, i) MODES(__uint2float, u) MODES(__ll2float, l) MODES(__ull2float, p) MODES(__ll2double, l) MODES(__ull2double, p)
EXACT(__int2double_rn(i)) EXACT(__uint2double_rn(u))
#define CASTS(x) \
    EXACT((bool)x) EXACT((char)x) EXACT((signed char)x) EXACT((unsigned char)x) EXACT((short)x) EXACT((unsigned short)x) EXACT((int)x) \
    EXACT((unsigned)x) EXACT((long)x) EXACT((unsigned long)x) EXACT((long long)x) EXACT((unsigned long long)x) EXACT(i1 = i, i1 += x)
CASTS(x) CASTS(a) EXACT((float)a) EXACT((float)l) EXACT((float)p) EXACT((double)p)
EXACT(__float_as_int(x)) EXACT(__float_as_uint(x)) EXACT(__int_as_float(i)) EXACT(__uint_as_float(u)) EXACT(__double_as_longlong(a))
EXACT(__longlong_as_double(l)) EXACT(__double2hiint(a)) EXACT(__double2loint(a)) EXACT(__hiloint2double(i, j))

// Integers.
#define EXTREMES(a, b) EXACT(min(a, b)) EXACT(max(a, b))
EXTREMES(i, j) EXTREMES(u, v) EXTREMES(i, v) EXTREMES(u, j) EXTREMES(l, m) EXTREMES(p, q) EXTREMES(l, q) EXTREMES(p, m)
EXTREMES((long)l, (long)m) EXTREMES((size_t)l, (size_t)m) EXTREMES((long)l, (size_t)m) EXTREMES((size_t)l, (long)m)
EXACT(umin(i, j)) EXACT(umax(i, j)) EXACT(llmin(p, q)) EXACT(llmax(p, q)) EXACT(ullmin(l, m)) EXACT(ullmax(l, m))
EXACT(abs(i)) EXACT(abs(l)) EXACT(abs((long)l)) EXACT(labs(l)) EXACT(llabs(l))
EXACT(__popc(l)) EXACT(__popcll(l)) EXACT(__popcll(i)) EXACT(__clz(i)) EXACT(__clzll(l)) EXACT(__ffs(i)) EXACT(__ffsll(l)) EXACT(__brev(i)) EXACT(__brevll(l))
EXACT(__mulhi(i, j)) EXACT(__umulhi(i, j)) EXACT(__mul64hi(l, m)) EXACT(__umul64hi(l, m)) EXACT(__mul24(i, j)) EXACT(__umul24(i, j))
EXACT(__hadd(i, j)) EXACT(__rhadd(i, j)) EXACT(__uhadd(i, j)) EXACT(__urhadd(i, j)) EXACT(__sad(i, j, k)) EXACT(__usad(i, j, k))
EXACT(__byte_perm(i, j, k)) EXACT(__dp4a(i, j, k)) EXACT(__dp4a(u, v, (unsigned)k))
EXACT(__funnelshift_l(i, k, j)) EXACT(__funnelshift_lc(i, k, j)) EXACT(__funnelshift_r(i, k, j)) EXACT(__funnelshift_rc(i, k, j))
// nvcc's optimiser makes what it likes of `i >> 32` and of `u << j % 32`, so those are left out.
#define SHIFTS(value, count) EXACT(value << count) EXACT(value >> count)
SHIFTS(i, j) SHIFTS(u, j) SHIFTS(l, j) SHIFTS(p, j) SHIFTS(i, m) SHIFTS(p, m) SHIFTS((short)i, j) SHIFTS((unsigned char)i, j)
SHIFTS(u, (j & 63)) SHIFTS(u, (v % 32)) SHIFTS(u, (32 - (j & 31))) SHIFTS(p, (signed char)j)
EXACT(i << 32) SHIFTS(u, 32) SHIFTS(u, 40) EXACT(l << 64) SHIFTS(p, 64) SHIFTS(1, 32) SHIFTS(-8, 33) SHIFTS(5u, 32) SHIFTS(5ull, 64)
EXACT(i1 = i, i1 <<= j) EXACT(i1 = i, i1 >>= j) EXACT(*holding(cell, p) <<= j) EXACT(*holding(cell, u) >>= j)

// Memory.
#define ATOMIC_IN(cell, name, before, ...) EXACT(after(cell, before, name(holding(cell, before), __VA_ARGS__)))
#define ATOMIC(name, ...) \
    ATOMIC_IN(cell, name, __VA_ARGS__) ATOMIC_IN(cell, name##_block, __VA_ARGS__) ATOMIC_IN(cell, name##_system, __VA_ARGS__) \
    ATOMIC_IN(shared_cell, name, __VA_ARGS__)
#define OF_32_BITS(name) ATOMIC(name, i, j) ATOMIC(name, u, v)
#define OF_INTEGERS(name) OF_32_BITS(name) ATOMIC(name, p, q)
OF_INTEGERS(atomicAdd) OF_INTEGERS(atomicExch) OF_32_BITS(atomicSub) ATOMIC(atomicInc, u, v) ATOMIC(atomicDec, u, v)
OF_INTEGERS(atomicMin) OF_INTEGERS(atomicMax) OF_INTEGERS(atomicAnd) OF_INTEGERS(atomicOr) OF_INTEGERS(atomicXor)
ATOMIC(atomicMin, l, m) ATOMIC(atomicMax, l, m) ATOMIC(atomicAnd, l, m) ATOMIC(atomicOr, l, m) ATOMIC(atomicXor, l, m)
ATOMIC(atomicCAS, i, j, k) ATOMIC(atomicCAS, u, v, k) ATOMIC(atomicCAS, p, q, n)
ATOMIC(atomicAdd, x, y) ATOMIC(atomicAdd, a, b) ATOMIC(atomicExch, x, y)
#define LOAD(name) EXACT(name(&special_longs[threadIdx.x % SPECIALS]))
LOAD(__ldg) LOAD(__ldca) LOAD(__ldcs) LOAD(__ldlu)
EXACT(memcpy(&i1, &x, 4) == &i1 ? i1 : 0) EXACT(i1 = i, memset(&i1, j, 3) == &i1 ? i1 : 0) EXACT(__builtin_expect(l, 0))

// Constants. Their texts must not be expanded, so each has a `ROW` of its own.
ROW(0, CHAR_MIN) ROW(0, UCHAR_MAX) ROW(0, USHRT_MAX) ROW(0, INT_MIN) ROW(0, UINT_MAX) ROW(0, LONG_MIN) ROW(0, LONG_MAX) ROW(0, ULONG_MAX)
ROW(0, LLONG_MIN) ROW(0, LLONG_MAX) ROW(0, ULLONG_MAX) ROW(0, INT64_MIN) ROW(0, UINT64_MAX) ROW(0, UINT32_MAX) ROW(0, SIZE_MAX)
ROW(0, INT_FAST16_MAX) ROW(0, INT64_C(1)) ROW(0, UINT64_C(1)) ROW(0, RAND_MAX) ROW(0, warpSize)
ROW(0, FLT_MIN) ROW(0, FLT_MAX) ROW(0, FLT_EPSILON) ROW(0, DBL_MIN) ROW(0, DBL_MAX) ROW(0, DBL_EPSILON)
ROW(0, INFINITY) ROW(0, HUGE_VAL) ROW(0, HUGE_VALF) ROW(0, NAN) ROW(0, nan("")) ROW(0, nanf(""))
ROW(0, __float_as_int(NAN)) ROW(0, __float_as_int(nanf(""))) ROW(0, __double_as_longlong(nan(""))) ROW(0, __double_as_longlong(NAN))
ROW(0, __float_as_int(nanf("5"))) ROW(0, __float_as_int(CUDART_NAN_F)) ROW(0, __double_as_longlong(CUDART_NAN))
ROW(0, (int)3e9f) ROW(0, (unsigned)-1.0f) ROW(0, (unsigned char)300.0f) ROW(0, (long long)1e30) ROW(0, (int)INFINITY) ROW(0, (int)NAN)
ROW(0, M_E) ROW(0, M_LOG2E) ROW(0, M_LOG10E) ROW(0, M_LN2) ROW(0, M_LN10) ROW(0, M_PI) ROW(0, M_PI_2) ROW(0, M_PI_4) ROW(0, M_1_PI)
ROW(0, M_2_PI) ROW(0, M_2_SQRTPI) ROW(0, M_SQRT2) ROW(0, M_SQRT1_2) ROW(0, CUDART_MAX_NORMAL_F) ROW(0, CUDART_SQRT_2_OVER_PI_F)
#define CUDART(name) ROW(0, CUDART_##name) ROW(0, CUDART_##name##_F)
CUDART(INF) CUDART(NAN) CUDART(MIN_DENORM) CUDART(ZERO) CUDART(NEG_ZERO) CUDART(ONE) CUDART(THIRD) CUDART(PI) CUDART(PIO2) CUDART(PIO4)
CUDART(3PIO4) CUDART(2_OVER_PI) CUDART(SQRT_HALF) CUDART(SQRT_TWO) CUDART(L2E) CUDART(L2T) CUDART(LG2) CUDART(LGE)
CUDART(LN2) CUDART(LNT) CUDART(LNPI)
#define LIMITS(T) \
    EXACT(std::numeric_limits<T>::lowest()) EXACT(std::numeric_limits<T>::min()) EXACT(std::numeric_limits<T>::max()) \
    EXACT(std::numeric_limits<T>::epsilon()) EXACT(std::numeric_limits<T>::infinity()) EXACT(+std::numeric_limits<T>::digits) \
    EXACT(bits_of(std::numeric_limits<T>::quiet_NaN()))
LIMITS(bool) LIMITS(char) LIMITS(unsigned short) LIMITS(int) LIMITS(long long) LIMITS(unsigned long) LIMITS(float) LIMITS(double)
#define TRAITS(T) \
    EXACT(std::is_arithmetic_v<T> + 2 * std::is_integral_v<T> + 4 * std::is_floating_point_v<T> + 8 * std::is_signed_v<T> \
        + 16 * std::is_unsigned_v<T> + 32 * std::is_pointer_v<T> + 64 * std::numeric_limits<T>::is_specialized \
        + 128 * std::numeric_limits<T>::is_signed + 256 * std::numeric_limits<T>::is_integer)
TRAITS(bool) TRAITS(char) TRAITS(const int) TRAITS(volatile unsigned) TRAITS(const volatile double) TRAITS(int *volatile) TRAITS(float2)
EXACT(std::min(x, y)) EXACT(std::max(x, y)) EXACT(std::clamp(x, -1.0f, 2.0f))
#define LAYOUT(name) (100 * sizeof(name) + alignof(name))
#define VECTORS(name) EXACT(((LAYOUT(name##1) * 10000 + LAYOUT(name##2)) * 10000 + LAYOUT(name##3)) * 10000 + LAYOUT(name##4)) EXACT(make_##name##4(1, 2, 3, 4).w)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long) VECTORS(ulong)
VECTORS(longlong) VECTORS(ulonglong) VECTORS(float) VECTORS(double)
