// The rows of `intrinsics.cu`.
#define EXACT(...) ROW(0, __VA_ARGS__)
ROW(0, x) ROW(0, y) ROW(0, z) ROW(0, u) ROW(0, v) ROW(0, w)

#define MODES(name, ...) EXACT(all(canonical(name##_rz(__VA_ARGS__)), canonical(name##_ru(__VA_ARGS__)), canonical(name##_rd(__VA_ARGS__))))
#define DIRECTED_ROWS(T, first, fused, x, y, z) \
    EXACT(T##_sums()) EXACT(T##_products()) EXACT(T##_quotients()) MODES(first##rcp, x) MODES(first##sqrt, x) MODES(fused, x, y, z)
DIRECTED_ROWS(float, __f, __fmaf, x, y, z) EXACT(__fmaf_ieee_ru(x, y, z))

#define SIZES(name, ...) EXACT((Bits)__v##name##2(__VA_ARGS__) << 32 | __v##name##4(__VA_ARGS__))
#define SIGNS(before, after) \
    EXACT((unsigned)all(__v##before##s##after##2(u, v), __v##before##s##after##4(u, v), __v##before##u##after##2(u, v), __v##before##u##after##4(u, v)))
SIZES(abs, u) SIZES(absss, u) SIZES(neg, u) SIZES(negss, u) SIZES(add, u, v) SIZES(sub, u, v) SIZES(haddu, u, v)
SIZES(cmpeq, u, v) SIZES(cmpne, u, v) SIZES(seteq, u, v) SIZES(setne, u, v)
SIGNS(add, s) SIGNS(sub, s) SIGNS(absdiff, ) SIGNS(avg, ) SIGNS(max, ) SIGNS(min, ) SIGNS(sad, )
SIGNS(cmpge, ) SIGNS(cmpgt, ) SIGNS(cmple, ) SIGNS(cmplt, ) SIGNS(setge, ) SIGNS(setgt, ) SIGNS(setle, ) SIGNS(setlt, )
#define KINDS(name, ...) EXACT((unsigned)all(name##_s32(__VA_ARGS__), name##_u32(__VA_ARGS__), name##_s16x2(__VA_ARGS__), name##_u16x2(__VA_ARGS__)))
#define RELU(name, ...) EXACT((unsigned)all(name##_s32_relu(__VA_ARGS__), name##_s16x2_relu(__VA_ARGS__)))
#define EXTREME(name) \
    KINDS(__vi##name##3, u, v, w) KINDS(__viadd##name, u, v, w) RELU(__vi##name, u, v) RELU(__vi##name##3, u, v, w) RELU(__viadd##name, u, v, w) \
    EXACT(__vib##name##_s32(u, v, &high)) EXACT(__vib##name##_u32(u, v, &high), high) EXACT(__vib##name##_u16x2(u, v, &high, &low)) \
    EXACT(__vib##name##_s16x2(u, v, &high, &low), 2 * high + low)
EXTREME(max) EXTREME(min)
#define DOTS(T, Halves, Bytes) \
    EXACT((unsigned)all(__dp4a((T)u, (T)v, (T)w), __dp2a_lo((T)u, (T)v, (T)w), __dp2a_hi((T)u, (T)v, (T)w))) \
    EXACT((unsigned)all(__dp4a(make_##Bytes(u, v, w, 9), make_##Bytes(v, w, 7, u), (T)w), \
        __dp2a_lo(make_##Halves(u, v), make_##Bytes(v, w, 7, u), (T)w), __dp2a_hi(make_##Halves(u, v), make_##Bytes(v, w, 7, u), (T)w)))
DOTS(int, short2, char4) DOTS(unsigned, ushort2, uchar4)
EXACT(__fns(u, threadIdx.x % 32, (int)(noise(3) % 9) - 4))

#define CACHED(store, load) \
    EXACT(store(vector, make_float4(1, 2, s, t)), load(vector).z + load(&vector->w)) EXACT(store(pair, make_char2(u, v)), load(pair).y) \
    EXACT(store(cell, 7), load(cell))
CACHED(__stwb, __ldca) CACHED(__stcg, __ldcg) CACHED(__stcs, __ldcs) CACHED(__stwt, __ldcv)
EXACT(swapped(cell, u, w % 2 ? u : v, w))

// `accuracy.cu` holds these to CUDA's bounds. Beyond 8, those of J and Y are absolute, so the result is moved away from 0.
// CUDA's `jn(3, 0)` is a NaN and its `yn(3, -0.0)` is positive, against its documentation, so those are left out.
#define BESSEL(name, x, far) OF_SUBNORMALS(24, fabs(x) < 8 || !isfinite(x) ? name(x) : 0) ROW(far, name((decltype(x))(s * t * t)) + 3)
#define MATH(f, x, y, all, far) \
    BESSEL(j0##f, x, far) BESSEL(j1##f, x, far) BESSEL(y0##f, x, far) BESSEL(y1##f, x, far) \
    ROW(far, jn##f(turn % 23 - 1, (decltype(x))(s * t)) + 3) ROW(far, yn##f(turn % 9 - 1, (decltype(x))(s * t)) + 3) \
    ROW(64, jn##f(5 + turn % 7, (decltype(x))-s)) ROW(64, yn##f(5 + turn % 7, (decltype(x))s)) \
    EXACT(!isfinite(x) ? jn##f(3, x) : 0) OF_SUBNORMALS(0, x < 0 || bits_of(x) == 0 || !isfinite(x) ? yn##f(3, x) : 0) \
    ROW(12, cyl_bessel_i0##f(x)) OF_SUBNORMALS(12, cyl_bessel_i1##f(x)) OF_SUBNORMALS(12, erfcx##f(x)) OF_SUBNORMALS(6, norm##f(3, all)) OF_SUBNORMALS(6, rnorm##f(3, all)) \
    OF_SUBNORMALS(0, scalbln##f(x, (long)noise(1) >> turn % 64)) EXACT(__finite##f(x) + 2 * __isinf##f(x) + 4 * __isnan##f(x) + 8 * !!__signbit##f(x))
MATH(f, x, y, floats, 20)
ROW(8192, __tanhf(s))

#define COMPLEX(C, f) \
    ROW(2, cuCmul##f(make_##C(s, -t), make_##C(t, s)).x) ROW(4, cuCimag##f(cuCdiv##f(make_##C(s, t), make_##C(1e30f * t, -1e30f * s)))) \
    ROW(4, cuCabs##f(make_##C(1e30f * s, 1e30f * t))) ROW(2, cuCreal##f(cuCfma##f(make_##C(s, -t), make_##C(t, s), make_##C(1, 2)))) \
    EXACT(cuCadd##f(cuConj##f(make_##C(s, t)), cuCsub##f(make_##C(1, s), make_##C(2, 3))).y)
COMPLEX(cuFloatComplex, f)
ROW(0, CUDART_TWO_TO_23_F) ROW(0, CUDART_TWO_TO_24_F) ROW(0, CUDART_TWO_TO_31_F) ROW(0, CUDART_TWO_TO_32_F) ROW(0, CUDART_TWO_TO_126_F)
ROW(0, CUDART_TWO_TO_M126_F) ROW(0, CUDART_NORM_HUGE_F) ROW(0, CUDART_REMQUO_BITS_F) ROW(0, CUDART_REMQUO_MASK_F)
ROW(0, CUDART_TRIG_PLOSS_F) ROW(0, CUDART_SQRT_HALF_HI_F) ROW(0, CUDART_SQRT_HALF_LO_F)

#ifndef WITHOUT_DOUBLES
ROW(0, a) ROW(0, b) ROW(0, c)
DIRECTED_ROWS(double, __d, __fma, a, b, c)
MATH(, a, b, doubles, 12000)
EXACT(fdivide(a, b)) EXACT(cuComplexDoubleToFloat(make_cuDoubleComplex(a, b)).y) EXACT(cuComplexFloatToDouble(make_cuComplex(x, y)).x)
COMPLEX(cuDoubleComplex, )
ROW(0, CUDART_TWOTHIRD) ROW(0, CUDART_SQRT_2PI) ROW(0, CUDART_SQRT_PIO2) ROW(0, CUDART_SQRT_2OPI) ROW(0, CUDART_LN2_X_1024)
ROW(0, CUDART_LN2_X_1025) ROW(0, CUDART_LN2_X_1075) ROW(0, CUDART_LG2_X_1024) ROW(0, CUDART_LG2_X_1075) ROW(0, CUDART_TWO_TO_23)
ROW(0, CUDART_TWO_TO_52) ROW(0, CUDART_TWO_TO_53) ROW(0, CUDART_TWO_TO_54) ROW(0, CUDART_TWO_TO_M54) ROW(0, CUDART_TWO_TO_M1022)
ROW(0, CUDART_TRIG_PLOSS) ROW(0, CUDART_DBL2INT_CVT) ROW(0, CUDART_SQRT_HALF_HI) ROW(0, CUDART_SQRT_HALF_LO) ROW(0, CUDART_PIO4_HI)
ROW(0, CUDART_PIO4_LO) ROW(0, CUDART_PIO2_HI) ROW(0, CUDART_PIO2_LO) ROW(0, CUDART_PI_HI) ROW(0, CUDART_PI_LO)
ROW(0, CUDART_SQRT_2PI_HI) ROW(0, CUDART_SQRT_2PI_LO) ROW(0, CUDART_SQRT_PIO2_HI) ROW(0, CUDART_SQRT_PIO2_LO) ROW(0, CUDART_L2E_HI)
ROW(0, CUDART_L2E_LO) ROW(0, CUDART_LG2_HI) ROW(0, CUDART_LG2_LO) ROW(0, CUDART_LGE_HI) ROW(0, CUDART_LGE_LO) ROW(0, CUDART_LN2_HI)
ROW(0, CUDART_LN2_LO) ROW(0, CUDART_LNT_HI) ROW(0, CUDART_LNT_LO)
#endif
