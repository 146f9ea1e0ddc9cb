// expect: 268 4999 29378 52488 26487 43789 16979 27997 34240 15807 45163 22038 22585 46077 51211 28650 24203 62247
// Each number is a hash of some instructions' results, for all pairs of awkward operands. NVIDIA's driver runs the PTX itself.
typedef unsigned long long u64;
__constant__ u64 operands[] = { 0, 1, 7, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff, 0x89abcdef76543210, 1ull << 63, ~0ull };

#define OP1(T, r, text) { T d; asm(text " %0, %1;" : "=" r(d) : r((T)a)); hash = (hash ^ d) * 0x9e3779b97f4a7c15 + 1; }
#define OP2(T, r, text) { T d; asm(text " %0, %1, %2;" : "=" r(d) : r((T)a), r((T)b)); hash = (hash ^ d) * 0x9e3779b97f4a7c15 + 1; }
#define OP3(T, r, text) { T d; asm(text " %0, %1, %2, %3;" : "=" r(d) : r((T)a), r((T)b), r((T)c)); hash = (hash ^ d) * 0x9e3779b97f4a7c15 + 1; }
#define ANY(T, r, ...) { T d; asm volatile(__VA_ARGS__); hash = (hash ^ d) * 0x9e3779b97f4a7c15 + 1; }
#define EACH(OP, text) OP(unsigned, "r", text ".u32") OP(unsigned, "r", text ".s32") OP(u64, "l", text ".u64") OP(u64, "l", text ".s64")
#define BITS(OP, text) OP(unsigned, "r", text ".b32") OP(u64, "l", text ".b64")
#define WORDS "r"((unsigned)a), "r"((unsigned)b), "r"((unsigned)c)
#define CHAIN(T, r, type, first, second, third) \
    ANY(T, r, first type " %0, %1, %2;" second type " %0, %0, %3;" third type " %0, %0, %1;" : "=" r(d) : r((T)a), r((T)b), r((T)c))
#define PRODUCTS(T, r, type) ANY(T, r, "{ .reg ." type " t; mad.lo.cc." type " t, %1, %2, %3; madc.hi.cc." type " t, %1, %2, t; madc.lo." type " %0, t, %2, %3; }" \
    : "=" r(d) : r((T)a), r((T)b), r((T)c))

__device__ u64 group(int which, u64 a, u64 b, u64 c, u64 hash) {
    unsigned count = b % 70, length = c % 70;
    switch (which) {
    case 0: EACH(OP2, "add") EACH(OP2, "sub") OP2(unsigned, "r", "add.sat.s32") OP2(unsigned short, "h", "sub.s16") break;
    case 1: EACH(OP2, "mul.lo") EACH(OP2, "mul.hi") EACH(OP3, "mad.lo") EACH(OP3, "mad.hi") OP2(unsigned, "r", "mul24.lo.s32") break;
    case 2:
        ANY(u64, "l", "mul.wide.s32 %0, %1, %2;" : "=l"(d) : WORDS)
        ANY(u64, "l", "mad.wide.u32 %0, %1, %2, %4;" : "=l"(d) : WORDS, "l"(c))
        break;
    case 3: CHAIN(unsigned, "r", "u32", "add.cc.", "addc.cc.", "addc.") CHAIN(u64, "l", "s64", "add.cc.", "addc.cc.", "addc.") break;
    case 4: CHAIN(unsigned, "r", "s32", "sub.cc.", "subc.cc.", "subc.") CHAIN(u64, "l", "u64", "sub.cc.", "subc.cc.", "subc.") break;
    case 5: PRODUCTS(unsigned, "r", "u32") PRODUCTS(u64, "l", "u64") break;
    case 6: EACH(OP2, "min") EACH(OP2, "max") OP1(unsigned, "r", "abs.s32") OP1(u64, "l", "neg.s64") OP3(unsigned, "r", "sad.s32") break;
    case 7: if ((int)b > 0) { EACH(OP2, "div") EACH(OP2, "rem") } break;
    case 8: BITS(OP2, "and") BITS(OP2, "or") BITS(OP2, "xor") BITS(OP1, "not") BITS(OP1, "cnot") BITS(OP1, "brev") break;
    case 9:
        OP2(unsigned, "r", "shl.b32") OP2(unsigned, "r", "shr.u32") OP2(unsigned, "r", "shr.s32")
        ANY(u64, "l", "shl.b64 %0, %1, %2; shr.s64 %0, %0, %3;" : "=l"(d) : "l"(a), "r"(count), "r"(length))
        break;
    case 10: OP3(unsigned, "r", "shf.l.wrap.b32") OP3(unsigned, "r", "shf.l.clamp.b32") OP3(unsigned, "r", "shf.r.wrap.b32") OP3(unsigned, "r", "shf.r.clamp.b32") break;
    case 11:
        OP1(unsigned, "r", "popc.b32") OP1(unsigned, "r", "clz.b32") OP1(unsigned, "r", "bfind.u32") OP1(unsigned, "r", "bfind.shiftamt.s32")
        ANY(unsigned, "r", "clz.b64 %0, %1;" : "=r"(d) : "l"(a)) ANY(unsigned, "r", "bfind.s64 %0, %1;" : "=r"(d) : "l"(a))
        break;
    case 12: OP3(unsigned, "r", "bfe.u32") OP3(unsigned, "r", "bfe.s32") ANY(u64, "l", "bfe.s64 %0, %1, %2, %3;" : "=l"(d) : "l"(a), "r"(count), "r"(length)) break;
    case 13:
        ANY(unsigned, "r", "bfi.b32 %0, %1, %3, %4, %5;" : "=r"(d) : WORDS, "r"(count), "r"(length))
        ANY(u64, "l", "bfi.b64 %0, %1, %2, %3, %4;" : "=l"(d) : "l"(a), "l"(c), "r"(count), "r"(length))
        break;
    case 14: OP3(unsigned, "r", "prmt.b32") ANY(unsigned, "r", "lop3.b32 %0, %1, %2, %3, 0xd2; lop3.b32 %0, %0, %3, %1, %4;" : "=r"(d) : WORDS, "n"(0x2d)) break;
    case 15:
        ANY(u64, "l", "{ .reg .b16 h<4>; .reg .u32 low; mov.b64 {h0, h1, h2, h3}, %1; mov.b64 {_, low}, %2; mov.b32 low, {h3, h0}; mov.b64 %0, {%3, low}; }"
            : "=l"(d) : "l"(a), "l"(b), "r"((unsigned)c))
        ANY(u64, "l", "cvt.s64.s32 %0, %1;" : "=l"(d) : WORDS) ANY(unsigned, "r", "cvt.s32.s8 %0, %1;" : "=r"(d) : WORDS)
        break;
    case 16:
        ANY(unsigned, "r", "{ .reg .pred p, q; setp.lt.s32 p, %1, %2; setp.hs.u32 q, %2, %3; selp.b32 %0, %1, -5, p; xor.pred p, p, q; @!p add.u32 %0, %0, 3; }"
            : "=r"(d) : WORDS)
        OP2(unsigned, "r", "set.le.u32.s32") OP3(unsigned, "r", "slct.u32.s32")
        break;
    case 17: OP3(unsigned, "r", "vmin.s32.s32.s32.max") OP3(unsigned, "r", "vmax.s32.s32.s32.min") OP3(unsigned, "r", "vshl.u32.u32.u32.wrap.add") break;
    }
    return hash;
}

__global__ void k(int *out) {
    for (int which = 0; which < 18; which++) {
        u64 hash = 0;
        for (int i = 0; i < 11 * 11; i++) hash = group(which, operands[i % 11], operands[i / 11], operands[(i * 5 + i / 11) % 11], hash);
        out[which] = hash >> 48;
    }
}
