// The functions of integers, and the conversions.
#define __QUOTED(text) __opencl__(#text)
#define __EXTREMES(T) constexpr T min(T, T) __opencl__("min"); constexpr T max(T, T) __opencl__("max");
#define __MIXED(R, A, B) \
    constexpr R min(A a, B b) { return min((R)a, (R)b); } \
    constexpr R max(A a, B b) { return max((R)a, (R)b); }
#define __EACH_SIGN(T) \
    __EXTREMES(T) __EXTREMES(unsigned T) __MIXED(unsigned T, T, unsigned T) __MIXED(unsigned T, unsigned T, T) \
    T abs(T value) __opencl__("abs");
__EACH_SIGN(int) __EACH_SIGN(long) __EACH_SIGN(long long)
#undef __MIXED
#undef __EACH_SIGN
#undef __EXTREMES

long labs(long) __opencl__("abs");
long long llabs(long long) __opencl__("abs");
unsigned umin(unsigned, unsigned) __opencl__("min");
unsigned umax(unsigned, unsigned) __opencl__("max");
long long llmin(long long, long long) __opencl__("min");
long long llmax(long long, long long) __opencl__("max");
unsigned long long ullmin(unsigned long long, unsigned long long) __opencl__("min");
unsigned long long ullmax(unsigned long long, unsigned long long) __opencl__("max");

int __popc(unsigned) __opencl__("popcount");
int __popcll(unsigned long long) __opencl__("popcount");
int __clz(int) __opencl__("clz");
int __clzll(long long) __opencl__("clz");
int __ffs(int value) { return 32 - __clz(value & -(unsigned)value); }
int __ffsll(long long value) { return 64 - __clzll(value & -(unsigned long long)value); }
int __mulhi(int, int) __opencl__("mul_hi");
unsigned __umulhi(unsigned, unsigned) __opencl__("mul_hi");
long long __mul64hi(long long, long long) __opencl__("mul_hi");
unsigned long long __umul64hi(unsigned long long, unsigned long long) __opencl__("mul_hi");
int __hadd(int, int) __opencl__("hadd");
int __rhadd(int, int) __opencl__("rhadd");
unsigned __uhadd(unsigned, unsigned) __opencl__("hadd");
unsigned __urhadd(unsigned, unsigned) __opencl__("rhadd");
unsigned __distance(int, int) __opencl__("abs_diff");
unsigned __distance(unsigned, unsigned) __opencl__("abs_diff");
unsigned __sad(int a, int b, unsigned sum) { return __distance(a, b) + sum; }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return __distance(a, b) + sum; }

// OpenCL's `mul24` may do anything with the bits above.
int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (unsigned)(b << 8 >> 8); }
unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

unsigned __brev(unsigned bits) {
    if constexpr (__has_ptx) {
        asm("brev.b32 %0, %1;" : "=r"(bits) : "r"(bits));
    } else {
        for (unsigned width = 16, low = 0xffff; width; width /= 2, low ^= low << width) bits = (bits >> width & low) | (bits & low) << width;
    }
    return bits;
}

unsigned long long __brevll(unsigned long long bits) { return (unsigned long long)__brev(bits) << 32 | __brev(bits >> 32); }

unsigned __byte_at(unsigned long long bytes, unsigned choice) { return bytes >> 8 * (choice & 7) & 0xff; }
unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
    unsigned chosen = 0;
    if constexpr (__has_ptx) {
        asm("prmt.b32 %0, %1, %2, %3;" : "=r"(chosen) : "r"(low), "r"(high), "r"(choices & 0x7777));
    } else {
        unsigned long long bytes = (unsigned long long)high << 32 | low;
        chosen = __byte_at(bytes, choices) | __byte_at(bytes, choices >> 4) << 8 | __byte_at(bytes, choices >> 8) << 16 | __byte_at(bytes, choices >> 12) << 24;
    }
    return chosen;
}

#define __FUNNEL(name, mode, result) \
    unsigned name(unsigned low, unsigned high, unsigned count) { \
        if constexpr (__has_ptx) asm("shf." mode ".b32 %0, %1, %2, %3;" : "=r"(low) : "r"(low), "r"(high), "r"(count)); \
        else low = result; \
        return low; \
    }
__FUNNEL(__funnelshift_lc, "l.clamp", ((unsigned long long)high << 32 | low) << min(count, 32u) >> 32)
__FUNNEL(__funnelshift_rc, "r.clamp", ((unsigned long long)high << 32 | low) >> min(count, 32u))
__FUNNEL(__funnelshift_l, "l.wrap", __funnelshift_lc(low, high, count & 31))
__FUNNEL(__funnelshift_r, "r.wrap", __funnelshift_rc(low, high, count & 31))
#undef __FUNNEL

int __float_as_int(float) __opencl__("as_int");
unsigned __float_as_uint(float) __opencl__("as_uint");
float __int_as_float(int) __opencl__("as_float");
float __uint_as_float(unsigned) __opencl__("as_float");
long long __double_as_longlong(double) __opencl__("as_long");
double __longlong_as_double(long long) __opencl__("as_double");
int __double2hiint(double value) { return __double_as_longlong(value) >> 32; }
int __double2loint(double) __opencl__("as_long");
double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low); }

#define __ROUNDED(name, From, To, convert) \
    To name##_rn(From) __QUOTED(convert##_rte); To name##_rz(From) __QUOTED(convert##_rtz); \
    To name##_ru(From) __QUOTED(convert##_rtp); To name##_rd(From) __QUOTED(convert##_rtn);
#define __FROM_INTEGERS(real) \
    __ROUNDED(__int2##real, int, real, convert_##real) __ROUNDED(__uint2##real, unsigned, real, convert_##real) \
    __ROUNDED(__ll2##real, long long, real, convert_##real) __ROUNDED(__ull2##real, unsigned long long, real, convert_##real)
__FROM_INTEGERS(float) __FROM_INTEGERS(double)
__ROUNDED(__double2float, double, float, convert_float)

// Off NVIDIA, only a cast makes of a NaN what the GPU does.
#define __MODE(name, real, T, mode) T name##_##mode(real x) { return !__has_ptx && x != x ? (T)x : name##_of_number_##mode(x); }
#define __TO_INTEGER(name, real, T, own) \
    __ROUNDED(name##_of_number, real, T, convert_##own##_sat) \
    __MODE(name, real, T, rn) __MODE(name, real, T, rz) __MODE(name, real, T, ru) __MODE(name, real, T, rd)
#define __TO_INTEGERS(real) \
    __TO_INTEGER(__##real##2int, real, int, int) __TO_INTEGER(__##real##2uint, real, unsigned, uint) \
    __TO_INTEGER(__##real##2ll, real, long long, long) __TO_INTEGER(__##real##2ull, real, unsigned long long, ulong)
__TO_INTEGERS(float) __TO_INTEGERS(double)
#undef __FROM_INTEGERS
#undef __MODE
#undef __TO_INTEGER
#undef __TO_INTEGERS
#undef __ROUNDED
