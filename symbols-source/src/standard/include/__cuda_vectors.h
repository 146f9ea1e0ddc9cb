// CUDA's vectors. Those that are laid out as one of OpenCL's are that vector, which the host has a type for.
#define __VECTORS(name, T, two, four) \
    struct name##1 { T x; }; \
    struct two name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct four name##4 { T x, y, z, w; }; \
    name##1 make_##name##1(T x) { return { x }; } \
    name##2 make_##name##2(T x, T y) { return { x, y }; } \
    name##3 make_##name##3(T x, T y, T z) { return { x, y, z }; } \
    name##4 make_##name##4(T x, T y, T z, T w) { return { x, y, z, w }; }
#define __VECTOR(name, bytes) __opencl__(#name) __align__(bytes)
#define __NARROW(name, T) __VECTORS(name, T, __VECTOR(name##2, 2 * sizeof(T)), __VECTOR(name##4, 4 * sizeof(T)))
#define __WIDE(name, T, own) __VECTORS(name, T, __VECTOR(own##2, 16), __align__(16))

__NARROW(char, signed char)
__NARROW(uchar, unsigned char)
__NARROW(short, short)
__NARROW(ushort, unsigned short)
__NARROW(int, int)
__NARROW(uint, unsigned)
__NARROW(float, float)
__WIDE(long, long, long)
__WIDE(ulong, unsigned long, ulong)
__WIDE(longlong, long long, long)
__WIDE(ulonglong, unsigned long long, ulong)
__WIDE(double, double, double)

#undef __VECTORS
#undef __VECTOR
#undef __NARROW
#undef __WIDE

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    dim3(uint3 lanes) : x(lanes.x), y(lanes.y), z(lanes.z) {}
    operator uint3() const { return { x, y, z }; }
};
