// An OpenCL library that counts calls, can fail one, and forwards the rest to a real library. See shim.rs.
//
// It needs no OpenCL headers, since only the width of each parameter matters.

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef void *P;
typedef size_t Z;
typedef uint32_t U;
typedef uint64_t Flags;

enum { OUT_OF_RESOURCES = -5, COPY_HOST_PTR = 1 << 5, IMAGE_ELEMENT_SIZE = 0x1111 };

// These two are in the order of their namesakes in shim.rs.
enum Kind { CONTEXT, QUEUE, MEM, SAMPLER, PROGRAM, KERNEL, EVENT, KINDS };
enum Direction { WRITTEN, READ, ALLOCATED, DIRECTIONS };

typedef struct {
    const char *name;
    P real;
    _Atomic uint64_t calls;
} Entry;

static P library;
static Entry *entries[128];
static Z entry_count;
static _Atomic int64_t references[KINDS], calls_until_failure;
static _Atomic uint64_t bytes[DIRECTIONS];
static const char *_Atomic failed;

// Control

const char *shim_name(Z index) { return index < entry_count ? entries[index]->name : NULL; }
uint64_t shim_calls(Z index) { return entries[index]->calls; }
uint64_t shim_bytes(U direction) { return bytes[direction]; }
int64_t shim_references(U kind) { return references[kind]; }
int64_t shim_take_references(U kind) { return atomic_exchange(&references[kind], 0); }
const char *shim_failed(void) { return failed; }

void shim_fail(int64_t nth) {
    failed = NULL;
    calls_until_failure = nth;
}

// Forwarding

static void die(const char *what, const char *why) {
    fprintf(stderr, "OpenCL shim: %s: %s\n", what, why);
    abort();
}

static void enrol(Entry *entry) {
    if (!library) {
        const char *path = getenv("SHIM_REAL_LIBRARY");
        if (!path) die("SHIM_REAL_LIBRARY", "it is not set");
        if (!(library = dlopen(path, RTLD_NOW | RTLD_LOCAL))) die(path, dlerror());
    }
    if (entry_count == sizeof entries / sizeof *entries) die(entry->name, "there are too many entry points");
    entry->real = dlsym(library, entry->name);
    entries[entry_count++] = entry;
}

// Counts a call, and says whether it may reach the driver.
static int admit(Entry *entry) {
    if (!entry->real) die(entry->name, "the real library lacks it");
    entry->calls++;
    if (atomic_fetch_sub(&calls_until_failure, 1) != 1) return 1;
    failed = entry->name;
    return 0;
}

#define LIST(...) __VA_ARGS__
#define REAL(name) ((__typeof__(&name))name##_entry.real)
#define ENTRY(name)                                                                                                    \
    static Entry name##_entry = {#name, NULL, 0};                                                                      \
    __attribute__((constructor)) static void name##_enrol(void) { enrol(&name##_entry); }

// An entry point that returns a status.
#define CALL(name, parameters, arguments, on_success)                                                                  \
    ENTRY(name)                                                                                                        \
    int32_t name parameters {                                                                                          \
        int32_t status = admit(&name##_entry) ? REAL(name) arguments : OUT_OF_RESOURCES;                               \
        if (status == 0) { on_success; }                                                                               \
        return status;                                                                                                 \
    }

// One that returns a new object, and gives the status through a last parameter.
#define CREATE(name, kind, parameters, arguments, on_success)                                                          \
    ENTRY(name)                                                                                                        \
    P name(LIST parameters, int32_t *out) {                                                                            \
        int32_t status = OUT_OF_RESOURCES;                                                                             \
        P object = admit(&name##_entry) ? REAL(name)(LIST arguments, &status) : NULL;                                  \
        if (status == 0) { references[kind]++; on_success; }                                                           \
        if (out) *out = status;                                                                                        \
        return object;                                                                                                 \
    }

// One that ends with a wait list and an event.
#define ENQUEUE(name, parameters, arguments, on_success)                                                               \
    CALL(name, (LIST parameters, U waits, P list, P event), (LIST arguments, waits, list, event),                      \
         references[EVENT] += event != NULL; on_success)

#define COUNTED(object, kind)                                                                                          \
    CALL(clRetain##object, (P a), (a), references[kind]++)                                                             \
    CALL(clRelease##object, (P a), (a), references[kind]--)

#define INFO(name) CALL(name, (P a, U b, Z c, P d, P e), (a, b, c, d, e), )
#define DEVICE_INFO(name) CALL(name, (P a, P b, U c, Z d, P e, P f), (a, b, c, d, e, f), )

COUNTED(Context, CONTEXT)
COUNTED(CommandQueue, QUEUE)
COUNTED(MemObject, MEM)
COUNTED(Sampler, SAMPLER)
COUNTED(Program, PROGRAM)
COUNTED(Kernel, KERNEL)
COUNTED(Event, EVENT)

INFO(clGetPlatformInfo)
INFO(clGetDeviceInfo)
INFO(clGetContextInfo)
INFO(clGetCommandQueueInfo)
INFO(clGetMemObjectInfo)
INFO(clGetImageInfo)
INFO(clGetSamplerInfo)
INFO(clGetProgramInfo)
INFO(clGetKernelInfo)
INFO(clGetEventInfo)
INFO(clGetEventProfilingInfo)
DEVICE_INFO(clGetProgramBuildInfo)
DEVICE_INFO(clGetKernelWorkGroupInfo)

CALL(clGetPlatformIDs, (U a, P b, P c), (a, b, c), )
CALL(clGetDeviceIDs, (P a, Flags b, U c, P d, P e), (a, b, c, d, e), )
CALL(clGetSupportedImageFormats, (P a, Flags b, U c, U d, P e, P f), (a, b, c, d, e, f), )
CALL(clBuildProgram, (P a, U b, P c, P d, P e, P f), (a, b, c, d, e, f), )
CALL(clSetKernelArg, (P a, U b, Z c, P d), (a, b, c, d), )
CALL(clSetEventCallback, (P a, int32_t b, P c, P d), (a, b, c, d), )
CALL(clSetUserEventStatus, (P a, int32_t b), (a, b), )
CALL(clWaitForEvents, (U a, P b), (a, b), )
CALL(clFlush, (P a), (a), )
CALL(clFinish, (P a), (a), )

static void count_allocation(Flags flags, Z size_bytes) {
    bytes[ALLOCATED] += size_bytes;
    if (flags & COPY_HOST_PTR) bytes[WRITTEN] += size_bytes;
}

static Z region_bytes(P image, const Z *region) {
    Z pixel_bytes = 0;
    REAL(clGetImageInfo)(image, IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes, NULL);
    return pixel_bytes * region[0] * region[1] * region[2];
}

// The start of a cl_image_desc. Sides beyond the type's dimensions are not to be read.
typedef struct { U type; Z width, height, depth; } Shape;
enum { IMAGE_2D = 0x10F1, IMAGE_3D = 0x10F2 };

static Z image_bytes(P image, const Shape *shape) {
    int is_3d = shape->type == IMAGE_3D, has_rows = is_3d || shape->type == IMAGE_2D;
    return region_bytes(image, (Z[]){shape->width, has_rows ? shape->height : 1, is_3d ? shape->depth : 1});
}

CREATE(clCreateContext, CONTEXT, (P a, U b, P c, P d, P e), (a, b, c, d, e), )
CREATE(clCreateCommandQueue, QUEUE, (P a, P b, Flags c), (a, b, c), )
CREATE(clCreateBuffer, MEM, (P a, Flags flags, Z size, P d), (a, flags, size, d), count_allocation(flags, size))
CREATE(clCreateImage, MEM, (P a, Flags flags, P c, P shape, P e), (a, flags, c, shape, e),
       count_allocation(flags, image_bytes(object, shape)))
CREATE(clCreateSampler, SAMPLER, (P a, U b, U c, U d), (a, b, c, d), )
CREATE(clCreateProgramWithSource, PROGRAM, (P a, U b, P c, P d), (a, b, c, d), )
CREATE(clCreateKernel, KERNEL, (P a, P b), (a, b), )
CREATE(clCreateUserEvent, EVENT, (P a), (a), )

ENQUEUE(clEnqueueWriteBuffer, (P a, P b, U c, Z d, Z size, P f), (a, b, c, d, size, f), bytes[WRITTEN] += size)
ENQUEUE(clEnqueueReadBuffer, (P a, P b, U c, Z d, Z size, P f), (a, b, c, d, size, f), bytes[READ] += size)
ENQUEUE(clEnqueueWriteImage, (P a, P image, U c, P d, P region, Z f, Z g, P h), (a, image, c, d, region, f, g, h),
        bytes[WRITTEN] += region_bytes(image, region))
ENQUEUE(clEnqueueReadImage, (P a, P image, U c, P d, P region, Z f, Z g, P h), (a, image, c, d, region, f, g, h),
        bytes[READ] += region_bytes(image, region))
ENQUEUE(clEnqueueCopyBuffer, (P a, P b, P c, Z d, Z e, Z f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueFillBuffer, (P a, P b, P c, Z d, Z e, Z f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueNDRangeKernel, (P a, P b, U c, P d, P e, P f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueMarkerWithWaitList, (P a), (a), )
ENQUEUE(clEnqueueBarrierWithWaitList, (P a), (a), )
