// expect: 255 0 77 127 -128 0 2147483647 -2147483648 -1 32767 0
// `cvt.sat` gives the nearest value of the narrower type.
#define CVT(types, kind, value) { int to; asm("cvt.sat." types " %0, %1;" : "=r"(to) : kind(value)); *out++ = to; }
__global__ void k(int *out) {
  CVT("u8.s32", "r", 300) CVT("u8.s32", "r", -5) CVT("u8.s32", "r", 77) CVT("s8.s32", "r", 300) CVT("s8.s32", "r", -300)
  CVT("u32.s32", "r", -1) CVT("s32.u32", "r", ~0u) CVT("s32.s64", "l", -(1ll << 40)) CVT("u32.u64", "l", 1ull << 63)
  CVT("s16.u64", "l", ~0ull) CVT("u16.s64", "l", -1ll)
}
