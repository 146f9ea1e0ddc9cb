// expect: 3 3 2 5 3 2 12 1 2 6 5 3 2 4 7 8 9
// The values are from the PTX of nvcc 13. Many differ from g++'s.
#include <cuda_fp16.h>
struct __attribute__((packed)) Packed { char a; long long : 0; char b; int c : 5; };
#pragma pack(1)
struct ByOne { char a; long long : 0; char b; int c : 5; };
#pragma pack(2)
struct ByTwo { char a : 3; long long : 0; char b; };
#pragma pack(4)
struct ByFour { char a; long long : 0; char b; };
#pragma pack()
struct __attribute__((packed)) InBits { char a : 3; int : 0; char b : 4; int c : 5; unsigned d : 7; };
struct PackedMember { char a; long long : 0 __attribute__((packed)); char b; };
struct Natural { char a; long long : 0; char b; int c : 5; };
struct Tight { char a; int b : 5 __attribute__((packed)); };
struct __attribute__((packed)) WithHalf { char a; half b; char c; };
struct Word { int value; };
struct __attribute__((packed)) Derived : Word { char c; };
struct __attribute__((packed)) WithPackedHalf { char a; half b __attribute__((packed)); };
#pragma pack(4)
struct Unnamed { char a; short : 8; };
struct __attribute__((packed)) PackedTwice { int a : 3; };
#pragma pack()
struct Flags { unsigned small : 3; };
__global__ void k(int *out) {
  out[0] = sizeof(Packed);
  out[1] = sizeof(ByOne);
  out[2] = offsetof(ByTwo, b);
  out[3] = sizeof(ByFour);
  out[4] = sizeof(InBits);
  out[5] = sizeof(PackedMember);
  out[6] = sizeof(Natural);
  Flags flags = {1};
  out[7] = (out[8] ? flags.small : 1) - 9 < 0;
  out[8] = sizeof(Tight);
  out[9] = sizeof(WithHalf);
  out[10] = sizeof(Derived);
  out[11] = sizeof(WithPackedHalf);
  out[12] = alignof(Unnamed);
  out[13] = alignof(PackedTwice);
  WithHalf halves = { 1, 7.0f, 8 };
  Derived derived = { { 9 }, 1 };
  out[14] = *(half *)((char *)&halves + 2);
  out[15] = ((char *)&halves)[4];
  out[16] = derived.value;
}
