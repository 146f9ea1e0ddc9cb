// expect: 61608 48 5 -212 1 1 1788 1103 86 10 -256 71 85 85 85 253 1 305420988 74569 1077 255 8137 2
enum Mode : unsigned { off, slow, fast };
struct Flags { unsigned kind : 3; int offset : 9; bool is_on : 1; Mode mode : 2; unsigned : 4; unsigned rest : 20; };
struct Mixed { char a; int b : 8; short c : 9; char d; int : 0; char e : 2; long long f : 40; };
struct __attribute__((packed)) Tight { char a : 5; unsigned b : 30; short c : 6; };
union Word { unsigned all; struct { unsigned low : 12, high : 20; }; unsigned char first : 3; };
struct Made { int a : 4; unsigned b : 4; __device__ constexpr Made(int v) : a(v), b(v + 1) {} };
__device__ Flags table[2] = { { 1, -2, true, fast, 77 }, { 9, 255 } };
__device__ Made made(-3);
__device__ Flags &counted(Flags &flags, int &count) { return count++, flags; }
__device__ int by_reference(const unsigned &v) { return v; }

__global__ void k(int *out) {
    out[0] = sizeof(Flags) + 100 * sizeof(Mixed) + 10000 * sizeof(Tight), out[1] = alignof(Mixed) + 10 * sizeof(Word);
    Flags flags = { 13, 300, true, slow };
    out[2] = flags.kind, out[3] = flags.offset, out[4] = flags.kind - 6 < 0;
    out[5] = flags.kind += 4;
    out[6] = flags.offset-- + 1000 * ++flags.kind;
    int count = 0;
    counted(flags, count).rest = 0xfffff;
    counted(flags, count).rest++;
    counted(flags, count).offset *= 2;
    flags.is_on = 2;
    out[7] = count + 10 * flags.rest + 100 * flags.is_on + 1000 * flags.mode, out[8] = flags.offset;
    Mixed mixed = { 1, -2, -3, 4, 1, -(1ll << 38) };
    mixed.b = mixed.c = 130;
    out[9] = mixed.a + mixed.b + mixed.c + mixed.d + mixed.e, out[10] = mixed.f >> 30;
    Tight tight = {};
    tight.b = 0x2aaaaaaa, tight.c = -1, tight.a = 7;
    for (int i = 0; i < 6; i++) out[11 + i] = ((unsigned char *)&tight)[i];
    Word word;
    word.all = 0x12345678;
    word.low = 0xabc;
    out[17] = word.all, out[18] = word.high + word.first;
    out[19] = table[0].offset + table[0].rest + table[0].mode + 1000 * table[1].kind, out[20] = table[1].offset;
    out[21] = made.a + 10 * made.b + 1000 * Made(out[63] + 7).b;
    out[22] = by_reference(flags.kind) + (out[63] ? flags.kind : flags.rest);
}
