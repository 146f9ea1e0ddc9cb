// expect: 5 16 6 10 8 8 1 2 4 3 5 8 6 8 0 1
// golden: cpu
struct [[gnu::packed]] Packed { char c; int i; };
struct [[nodiscard, gnu::aligned(16)]] Aligned { int i; };
struct [[using gnu: packed, aligned(2)]] Both { char c; int i; };
struct Members { char c; __attribute__((packed)) int i; char d; int j [[__gnu__::__packed__]]; };
struct [[packed]] Unknown { char c; int i; };
struct Late { char c; int i; } [[gnu::packed]];
enum __attribute__((packed)) Byte { most = 255 };
enum Short { least = -200 } __attribute__((packed));
enum class __attribute__((packed)) Scoped { only };
struct Small { Byte a, b, c; };
#pragma pack(push, outer, 1)
struct One { char c; int i; };
#pragma pack(push, 0)
struct Zero { char c; int i; };
#pragma pack(0x2)
struct Two { char c; int i; };
#pragma pack(pop, outer)
struct After { char c; int i; };
__device__ int promoted(int) { return 1; }
__device__ int promoted(unsigned char) { return 2; }
__global__ void k(int *out) {
  int sizes[] = { sizeof(Packed), sizeof(Aligned), sizeof(Both), sizeof(Members), sizeof(Unknown), sizeof(Late), sizeof(Byte),
    sizeof(Short), sizeof(Scoped), sizeof(Small), sizeof(One), sizeof(Zero), sizeof(Two), sizeof(After) };
  for (int size : sizes) *out++ = size;
  [[gnu::aligned(64)]] char local[3];
  out[0] = (unsigned long)local % 64;
  out[1] = promoted(most);
}
