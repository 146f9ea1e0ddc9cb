// The rows of `halves.cu`.
#define EXACT(...) ROW(0, __VA_ARGS__)
#define MODES(join, name, a) EXACT(join(name##_rn(a), name##_rz(a), name##_ru(a), name##_rd(a)))
#define INTEGER(name, word, a) MODES(all, __##name##2##word, a) MODES(four, __##word##2##name, l)
#define ARITHMETIC(name, a, b, A, B) \
    EXACT(raw(name(a, b)) + 0x10000u * raw(name##_sat(a, b))) EXACT(two(name##2(A, B), name##2_sat(A, B))) EXACT(raw(name##2_rn(A, B)))
#define TESTS(before, after, a, b) \
    EXACT(six(before##eq##after(a, b), before##ne##after(a, b), before##lt##after(a, b), before##le##after(a, b), before##gt##after(a, b), before##ge##after(a, b)))
#define MATH(Row, ulps, name, a, A) Row(ulps, raw(h##name(a))) Row(ulps, raw(h2##name(A).y))

#define FORMAT(Row, name, H, a, b, c, A, B, C) \
    EXACT(four(a, b, c, a)) EXACT(sizeof(H) + 10 * alignof(H) + 100 * sizeof(H##2) + 1000 * alignof(H##2) + 10000 * alignof(H##2_raw)) \
    EXACT(name##_widenings()) EXACT(name##_narrowings()) EXACT(name##_arithmetic()) EXACT(name##_quotients()) \
    MODES(four, __float2##name, x) EXACT(two(__floats2##name##2_rn(x, y), __float22##name##2_rn(make_float2(y, x)))) \
    EXACT(two(__float2##name##2_rn(x), __##name##2##name##2(a))) EXACT(__##name##22float2(A).y) EXACT(__low2float(B)) EXACT(__high2float(B)) \
    INTEGER(name, short, a) INTEGER(name, ushort, a) INTEGER(name, int, a) INTEGER(name, uint, a) INTEGER(name, ll, a) INTEGER(name, ull, a) \
    EXACT(four(H((short)l), H((unsigned)l), H(l), H((unsigned long)l))) EXACT(__##name##_as_short(a)) EXACT(__##name##_as_ushort(b)) \
    EXACT(all((signed char)a, (unsigned char)a, (short)a, (unsigned short)a)) EXACT(all((int)a, (unsigned)a, (long)a, (bool)a)) \
    EXACT(all(two(__low2##name##2(A), __high2##name##2(A)), two(__lows2##name##2(A, B), __highs2##name##2(A, B)), \
        raw(__lowhigh2highlow(A)), raw(__halves2##name##2(__high2##name(A), __low2##name(B))))) \
    ARITHMETIC(__hadd, a, b, A, B) ARITHMETIC(__hsub, a, b, A, B) ARITHMETIC(__hmul, a, b, A, B) \
    EXACT(four(__hfma(a, b, c), __hfma_sat(a, b, c), __hfma_relu(a, b, c), __hdiv(a, b))) \
    EXACT(two(__hfma2(A, B, C), __hfma2_sat(A, B, C))) EXACT(two(__hfma2_relu(A, B, C), __h2div(A, B))) EXACT(raw(__hcmadd(A, B, C))) \
    EXACT(four(__hmin(a, b), __hmax(a, b), __hmin_nan(a, b), __hmax_nan(a, b))) \
    EXACT(two(__hmin2(A, B), __hmax2(A, B))) EXACT(two(__hmin2_nan(A, B), __hmax2_nan(A, B))) \
    EXACT(four(__hneg(a), __habs(a), -b, +b)) EXACT(two(__hneg2(A), __habs2(A))) EXACT(__hisinf(a) + 4 * __hisnan(a)) EXACT(raw(__hisnan2(A))) \
    TESTS(__h, , a, b) TESTS(__h, u, a, b) TESTS(__hb, 2, A, B) TESTS(__hb, u2, A, B) \
    EXACT(two(__hle2(A, B), __hgtu2(A, B))) EXACT(all(__heq2_mask(A, B), __hneu2_mask(A, B), __hlt2_mask(A, B), __hgeu2_mask(A, B))) \
    EXACT(six(a == b, a != b, a < b, a <= b, a > b, a >= b)) EXACT(six(A == B, A != B, A < B, A <= B, A > B, A >= B)) \
    EXACT(four(a + b, a - b, a * b, a / b)) EXACT(two(A + B, A - B)) EXACT(two(A * B, A / B)) \
    EXACT(raw(stepped(H(2 + threadIdx.x % 2 * 2), H(threadIdx.x % 5)))) EXACT(raw(stepped(H##2(H(2), H(4)), H##2(H(3), H(threadIdx.x % 5))))) \
    EXACT(four(H((float)(a < b)), H(x > y ? 1.0f : 0.0f), H((float)(a <= c)), H((float)(int)(l & 1)))) \
    EXACT(raw(through_volatile<H, H##_raw>(a))) EXACT(a ? 2 : 3) \
    MATH(ROW, 0, ceil, a, A) MATH(ROW, 0, floor, a, A) MATH(ROW, 0, rint, a, A) MATH(ROW, 0, trunc, a, A) MATH(ROW, 1, rcp, a, A) MATH(Row, 1, sqrt, a, A) \
    MATH(Row, 1, rsqrt, a, A) MATH(Row, 1, sin, a, A) MATH(Row, 1, cos, a, A) MATH(Row, 1, tanh, a, A) MATH(Row, 1, exp, a, A) MATH(Row, 1, exp2, a, A) \
    MATH(Row, 1, exp10, a, A) MATH(Row, 1, log, a, A) MATH(Row, 1, log2, a, A) MATH(Row, 1, log10, a, A) \
    EXACT(four(__shfl_sync(~0u, a, 3), __shfl_up_sync(~0u, a, 2), __shfl_down_sync(~0u, a, 1, 8), __shfl_xor_sync(~0u, a, 5))) \
    EXACT(two(__shfl_sync(~0u, A, 3, 16), __shfl_xor_sync(~0u, A, 1))) \
    EXACT(added(name##_cells, &name##_pair)) EXACT(added(shared_##name##_cells, &shared_##name##_pair)) \
    EXACT(loaded(name##_pairs, A)) EXACT(exchanged(name##_cells, a, b))

ROW(0, x) ROW(0, y) ROW(0, l)
FORMAT(ROW, half, __half, a, b, c, A, B, C)
FORMAT(OF_SUBNORMALS, bfloat16, __nv_bfloat16, e, f, g, E, F, G)
EXACT(raw(__half(e)) + 0x10000u * raw(__nv_bfloat16(a)))
ROW(0, four(CUDART_INF_FP16, CUDART_NAN_FP16, CUDART_MIN_DENORM_FP16, CUDART_MAX_NORMAL_FP16))
ROW(0, four(CUDART_INF_BF16, CUDART_NAN_BF16, CUDART_MIN_DENORM_BF16, CUDART_MAX_NORMAL_BF16))
ROW(0, all(raw(CUDART_NEG_ZERO_FP16), raw(CUDART_ONE_FP16), raw(CUDART_NEG_ZERO_BF16), raw(CUDART_ONE_BF16)))

#ifndef WITHOUT_DOUBLES
// What becomes of a NaN's bits depends on the GPU, so `__hmax_nan` drops them.
// The second operand is next to a tie, where rounding to a `float` first would show.
#define OF_DOUBLES(name, bits) \
    EXACT(raw(__hmax_nan(__double2##name(__longlong_as_double(pattern<52, 11>(0))), __float2##name(__uint_as_float(0xff800000))))) \
    EXACT(raw(__double2##name(1 + (2 * (threadIdx.x / 4) + 1) * bits + (threadIdx.x % 3 - 1.0) * 0x1p-40)))
OF_DOUBLES(half, 0x1p-11) OF_DOUBLES(bfloat16, 0x1p-8)
#endif
