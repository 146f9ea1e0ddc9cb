// expect: 3 33 28 4 0 -1610612736 1 -2 -15 2 573775650 7 -2 3 2 4 2147483647 0 1065353216 1 305419896 -4
__global__ void k(int *out) {
  int z = out[63];
  *out++ = __popc(z + 7);
  *out++ = __popcll(0x1ffffffffULL + z);
  *out++ = __clz(z + 8);
  *out++ = __ffs(z + 8);
  *out++ = __ffsll(z);
  *out++ = __brev(z + 5);
  *out++ = __umulhi(z + 0x80000000u, 2);
  *out++ = __mulhi(z - 0x40000000, 8);
  *out++ = __mul24(z + 0x7ffffffd, 5);
  *out++ = __umul24(z + 0x1000001, 2);
  *out++ = __byte_perm(z + 0x00001122, 0x23331f00, 0x0650);
  *out++ = __sad(z - 2, 1, 4);
  *out++ = __float2int_rd(z - 1.5f);
  *out++ = __float2int_ru(z + 2.1f);
  *out++ = __float2int_rn(z + 2.5f);
  *out++ = max(z + 3u, 4) + min(z + 0LL, 1LL);
  *out++ = (int)(z + 1e20f);
  *out++ = (unsigned)(z - 5.0f);
  *out++ = __float_as_int(z + 1.0f);
  *out++ = min(z - 1, 1u);
  *out++ = __funnelshift_r(z + 0x56780000, 0x1234, 16);
  *out++ = __dp4a(z - 1, 0x01010101, 0);
}
