// expect: 2 4 6 8 10 12 0 14
struct __attribute__((packed)) A { char c; int v; };
typedef struct { char c; int v __attribute__((packed)); short s; } B;
#pragma pack(push, 2)
struct C { char c; long v __attribute__((aligned(16))); };
#pragma pack(push, 1)
#pragma pack(pop)
struct D { char c; struct { char d; int v; }; };
#pragma pack(pop)
struct E { char c; _Alignas(long) short v; } __attribute__((aligned(32)));
enum __attribute__((packed)) Small { ONE = 1, MANY = 200 };
struct F { enum Small a, b; short v; };
__device__ struct A a[2] = { [1] = { 1, 2 } };
__device__ B b[2] = { [1] = { 3, 0, 4 } };
__device__ struct C c[2] = { [1] = { 5, 6 } };
__device__ struct D d[2] = { [1] = { 7, { 0, 8 } } };
__device__ struct E e[2] = { [1] = { 9, 10 } };
__device__ struct F f[2] = { [1] = { ONE, MANY, 12 } };
kernel void k(global int *o) {
  static struct { char c; int v; } __attribute__((packed)) inner[2] = { [1] = { 13, 14 } };
  o[0] = a[1].v; o[1] = b[1].s; o[2] = c[1].v; o[3] = d[1].v; o[4] = e[1].v; o[5] = f[1].v; o[6] = (size_t)e % 32; o[7] = inner[1].v;
}
