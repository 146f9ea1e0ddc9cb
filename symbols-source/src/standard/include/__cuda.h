// What a CUDA unit starts with. It describes CUDA 12 on Linux, compiling for compute capability 6.0.
// What fewer units need is in `parts/`, whose headers are read as if this one ended with them.
//
// Every function here is for the device. These words mean something only here:
//
//   __opencl__("name")     The function is OpenCL C's function of that name, or its constant if it has one of that name.
//                          Numbers are converted to the declared types on the way in and out. A struct is that vector.
//   __primitive__(Name)    The function is that `Primitive` of the tree.
//   __needs_ptx__          The function is refused on a driver that takes no PTX.
//   __per_thread__         Each thread has its own copy of the variable, which starts as zero.
//   __has_ptx              Whether the driver takes inline PTX.
//   __has_device_fences    Whether the device has OpenCL C 2.0's fence for all its work-items.
//   __has_subnormals       Whether the device computes with subnormal floats.
//   __has_warps            Whether the device's own warps are used, and not the lock-step pass.
//   __most_threads         The most threads that a block can have.
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ 600
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000
// nvcc reads these headers of the toolkit first, so a project's own copy of one is empty.
#define __CUDA_RUNTIME_H__
#define __DEVICE_TYPES_H__
#define __DRIVER_TYPES_H__
#define __HOST_DEFINES_H__
#define __SURFACE_TYPES_H__
#define __TEXTURE_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __VECTOR_TYPES_H__
#define __GNUC__ 12
#define __linux__ 1
#define __unix__ 1
#define __STDC__ 1
#define __LP64__ 1
#define __CHAR_BIT__ 8
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __has_attribute(name) 0
#define __has_builtin(name) 0
#define __has_cpp_attribute(name) 0
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define __builtin_unreachable() ((void)0)
#define CUDARTAPI
#define CUDART_CB
#define NULL 0L
#define RAND_MAX 2147483647
#define offsetof(type, member) __builtin_offsetof(type, member)

#include <assert.h>
#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdint.h>

typedef unsigned long size_t, ulong;
typedef long ptrdiff_t, ssize_t, off_t, clock_t;
typedef unsigned uint;
typedef unsigned short ushort;

constexpr int warpSize = 32;

constexpr long __builtin_expect(long value, long expected) { return value; }

#include <__cuda_vectors.h>
#include <__cuda_std.h>
#include <__cuda_integers.h>
#include <__cuda_math.h>
#include <__cuda_formulas.h>
#include <__cuda_atomics.h>
#include <__cuda_lockstep.h>
#include <__cuda_warps.h>
#include <__cuda_ptx.h>

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaSurfaceType1D 0x01
#define cudaSurfaceType2D 0x02
#define cudaSurfaceType3D 0x03
template <class T, int shape = 1, cudaTextureReadMode mode = cudaReadModeElementType> struct texture {};
template <class T, int shape = 1> struct surface {};

typedef cudaTextureObject_t CUtexObject;
typedef cudaSurfaceObject_t CUsurfObject;

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = byte;
    return to;
}

__needs_ptx__ long long clock64() {
    long long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles));
    return cycles;
}

__needs_ptx__ clock_t clock() { return clock64(); }

// These are macros, so that a fault has the user's line.
void __record_fault(const char *message) __opencl__("__record_fault");
void __stop_thread() __primitive__(Stop);
#define __fail(message) (__record_fault(message), __stop_thread())
#define __trap() __fail("__trap() was called")
#define __builtin_trap() __fail("__builtin_trap() was called")

__end_of_cuda
