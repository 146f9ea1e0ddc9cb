// PTX's integer instructions, for a driver that takes no PTX. The suffixes that are no types are part of a function's name,
// and the types are its template's arguments. Sums and products are made in 64 unsigned bits, where they cannot overflow.
typedef unsigned long long __Wide;
__per_thread__ unsigned __carry;

#define __PTX(name, parameters, result) template <class T> T __ptx_##name parameters { return result; }
#define __PTX_1(name, result) __PTX(name, (T a), result)
#define __PTX_2(name, result) __PTX(name, (T a, T b), result)
#define __PTX_3(name, result) __PTX(name, (T a, T b, T c), result)
#define __BITS (8u * (unsigned)sizeof(T))
#define __IS_SIGNED ((T)-1 < 0)

// The last operand is a carry, or for a difference a borrow.
template <class T> T __sum_with_carry(T a, T b, unsigned carry) {
    __Wide all = ~0ull >> (64 - __BITS), first = a & all, sum = (first + (b & all) + carry) & all;
    __carry = carry ? sum <= first : sum < first;
    return sum;
}

template <class T> T __difference_with_carry(T a, T b, unsigned borrow) {
    T difference = __sum_with_carry<T>(a, ~b, !borrow);
    __carry ^= 1;
    return difference;
}

template <class T> T __ptx_mul_hi(T a, T b) {
    if constexpr (sizeof(T) < 8) return (__Wide)a * b >> __BITS;
    else return __IS_SIGNED ? __mul64hi(a, b) : __umul64hi(a, b);
}

template <class T> __Wide __ptx_mul_wide(T a, T b) { return (__Wide)a * b; }
template <class T> __Wide __ptx_mad_wide(T a, T b, __Wide c) { return (__Wide)a * b + c; }
__PTX_2(mul_lo, (__Wide)a * b)
__PTX_2(mul24_lo, __IS_SIGNED ? __mul24(a, b) : __umul24(a, b))
__PTX_3(mad24_lo, (__Wide)__ptx_mul24_lo(a, b) + c)
__PTX_2(add, (__Wide)a + b) __PTX_2(add_cc, __sum_with_carry(a, b, 0))
__PTX_2(addc, (__Wide)a + b + __carry) __PTX_2(addc_cc, __sum_with_carry(a, b, __carry))
__PTX_2(sub, (__Wide)a - b) __PTX_2(sub_cc, __difference_with_carry(a, b, 0))
__PTX_2(subc, (__Wide)a - b - __carry) __PTX_2(subc_cc, __difference_with_carry(a, b, __carry))
__PTX_2(add_sat, min(max((long long)a + b, -1ll << 31), (1ll << 31) - 1))
__PTX_2(sub_sat, min(max((long long)a - b, -1ll << 31), (1ll << 31) - 1))
#define __PTX_MAD(half) \
    __PTX_3(mad_##half, __ptx_add(__ptx_mul_##half(a, b), c)) __PTX_3(mad_##half##_cc, __ptx_add_cc(__ptx_mul_##half(a, b), c)) \
    __PTX_3(madc_##half, __ptx_addc(__ptx_mul_##half(a, b), c)) __PTX_3(madc_##half##_cc, __ptx_addc_cc(__ptx_mul_##half(a, b), c))
__PTX_MAD(lo) __PTX_MAD(hi)
__PTX_2(div, b == 0 ? (T)-1 : __IS_SIGNED && b == (T)-1 ? (T)-(__Wide)a : a / b)
__PTX_2(rem, b == 0 ? (T)-1 : __IS_SIGNED && b == (T)-1 ? 0 : a % b)
__PTX_1(neg, -(__Wide)a) __PTX_1(abs, a < 0 ? -(__Wide)a : a) __PTX_2(min, a < b ? a : b) __PTX_2(max, a > b ? a : b)
__PTX_3(sad, c + (a < b ? (__Wide)b - a : (__Wide)a - b))

__PTX_1(mov, a) __PTX(and, (T a, T b), a & b) __PTX(or, (T a, T b), a | b) __PTX(xor, (T a, T b), a ^ b)
__PTX(not, (T a), a ^ (T)~0ull) __PTX_1(cnot, !a)
__PTX(shl, (T a, unsigned count), count < __BITS ? (__Wide)a << count : 0)
__PTX(shr, (T a, unsigned count), count < __BITS ? a >> count : a < 0 ? -1 : 0)
__PTX_3(shf_l_wrap, __funnelshift_l(a, b, c)) __PTX_3(shf_l_clamp, __funnelshift_lc(a, b, c))
__PTX_3(shf_r_wrap, __funnelshift_r(a, b, c)) __PTX_3(shf_r_clamp, __funnelshift_rc(a, b, c))
__PTX_1(popc, __popcll(a)) __PTX_1(clz, __clzll(a) - (64 - __BITS)) __PTX_1(brev, __brevll(a) >> (64 - __BITS))
__PTX_1(bfind, 63 - __clzll(a < 0 ? ~a : a))
__PTX_1(bfind_shiftamt, (a < 0 ? ~a : a) ? __BITS - 1 - __ptx_bfind(a) : -1)

// Bit `i` of the table is the result where the operands' bits spell `i`.
template <class T> T __ptx_lop3(T a, T b, T c, unsigned table) {
    return (table & 1 ? ~a & ~b & ~c : 0) | (table & 2 ? ~a & ~b & c : 0) | (table & 4 ? ~a & b & ~c : 0) | (table & 8 ? ~a & b & c : 0)
        | (table & 16 ? a & ~b & ~c : 0) | (table & 32 ? a & ~b & c : 0) | (table & 64 ? a & b & ~c : 0) | (table & 128 ? a & b & c : 0);
}

// The top bit of a choice fills its byte with the chosen byte's sign.
template <class T> T __ptx_prmt(T a, T b, T choices) {
    unsigned bytes = __byte_perm(a, b, choices & 0x7777), signs = (bytes >> 7 & 0x01010101) * 0xff;
    unsigned is_sign = __byte_perm(0xff00, 0, choices >> 3 & 0x1111);
    return bytes & ~is_sign | signs & is_sign;
}

template <class T> T __ptx_bfe(T a, unsigned start, unsigned length) {
    start &= 0xff, length &= 0xff;
    T field = __ptx_shr(a, start), above = __ptx_shl<T>(-1, length);
    return __IS_SIGNED && length && __ptx_shr(field, length - 1) & 1 ? field | above : field & ~above;
}

template <class T> T __ptx_bfi(T field, T into, unsigned start, unsigned length) {
    T mask = __ptx_shl<T>(~__ptx_shl<T>(-1, length & 0xff), start & 0xff);
    return into & ~mask | __ptx_shl(field, start & 0xff) & mask;
}

template <class To, class From> To __ptx_cvt(From a) { return a; }
template <class To, class From> To __ptx_cvt_sat(From a) {
    bool is_signed = (To)-1 < 0;
    __Wide most = ~0ull >> (64 - 8 * sizeof(To) + is_signed);
    if (a < 0) return is_signed ? max((long long)a, (long long)~most) : 0;
    return min((__Wide)a, most);
}

__PTX(selp, (T a, T b, bool test), test ? a : b)
template <class T, class Test> T __ptx_slct(T a, T b, Test test) { return test >= 0 ? a : b; }
#define __PTX_TEST(name, test) \
    __PTX_2(setp_##name, a test b) template <class To, class T> To __ptx_set_##name(T a, T b) { return a test b ? -1 : 0; }
__PTX_TEST(eq, ==) __PTX_TEST(ne, !=) __PTX_TEST(lt, <) __PTX_TEST(le, <=) __PTX_TEST(gt, >) __PTX_TEST(ge, >=)
__PTX_TEST(lo, <) __PTX_TEST(ls, <=) __PTX_TEST(hi, >) __PTX_TEST(hs, >=)

// The video instructions on whole words, with their second operation.
#define __PTX_VIDEO(name, first) \
    template <class To, class A, class B> To __ptx_##name(A a, B b) { return first; } \
    template <class To, class A, class B> To __ptx_##name##_add(A a, B b, To c) { return (first) + c; } \
    template <class To, class A, class B> To __ptx_##name##_min(A a, B b, To c) { return min(first, (long long)c); } \
    template <class To, class A, class B> To __ptx_##name##_max(A a, B b, To c) { return max(first, (long long)c); }
__PTX_VIDEO(vmin, min((long long)a, (long long)b)) __PTX_VIDEO(vmax, max((long long)a, (long long)b))
template <class To, class A, class B> To __ptx_vshl_wrap_add(A a, B b, To c) { return ((__Wide)a << (b & 31)) + c; }
template <class To, class A, class B> To __ptx_vshl_clamp_add(A a, B b, To c) { return ((__Wide)a << min(b, 32u)) + c; }

#define __PTX_SPECIAL(name, value) unsigned __ptx_special_##name() { return value; }
#define __PTX_AXES(name, from) __PTX_SPECIAL(name##_x, from.x) __PTX_SPECIAL(name##_y, from.y) __PTX_SPECIAL(name##_z, from.z)
__PTX_AXES(tid, threadIdx) __PTX_AXES(ntid, blockDim) __PTX_AXES(ctaid, blockIdx) __PTX_AXES(nctaid, gridDim)
__PTX_SPECIAL(laneid, __lane()) __PTX_SPECIAL(warpid, __thread_rank() / 32) __PTX_SPECIAL(WARP_SZ, 32)
__PTX_SPECIAL(lanemask_eq, 1u << __lane()) __PTX_SPECIAL(lanemask_lt, ~(~0u << __lane())) __PTX_SPECIAL(lanemask_le, ~(~1u << __lane()))
__PTX_SPECIAL(lanemask_ge, ~0u << __lane()) __PTX_SPECIAL(lanemask_gt, ~1u << __lane())

#undef __PTX
#undef __PTX_1
#undef __PTX_2
#undef __PTX_3
#undef __PTX_MAD
#undef __PTX_TEST
#undef __PTX_VIDEO
#undef __PTX_SPECIAL
#undef __PTX_AXES
#undef __BITS
#undef __IS_SIGNED
