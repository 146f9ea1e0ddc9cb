// An OpenCL library that counts calls, can fail, delay or falsify them, and forwards the rest to a real library. See shim.rs.
//
// It needs no OpenCL headers, since only the width of each parameter matters.

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *P;
typedef size_t Z;
typedef uint32_t U;
typedef uint64_t Flags;

enum { EXECUTION_STATUS = 0x11D3, QUEUE_CONTEXT = 0x1090, QUEUE_PROPERTIES = 0x1093, ERROR_IN_WAIT_LIST = -14 };
enum { OUT_OF_RESOURCES = -5, COPY_HOST_PTR = 1 << 5, IMAGE_ELEMENT_SIZE = 0x1111, OUT_OF_ORDER = 1 };

// These two are in the order of their namesakes in shim.rs.
enum Kind { CONTEXT, QUEUE, MEM, SAMPLER, PROGRAM, KERNEL, EVENT, KINDS };
enum Direction { WRITTEN, READ, ALLOCATED, DIRECTIONS };

// What becomes of an entry point's calls. It is in the order of its namesake in shim.rs.
enum Fate { FORWARDED, REFUSED, STALLED, NEXT_LOST, NEXT_HELD };

typedef struct {
    const char *name;
    P real;
    _Atomic uint64_t calls;
    _Atomic int fate;
    // How many of its next calls are refused.
    _Atomic int refusals;
    // Whether one of its commands has been traced, and the user events that the last one waits for.
    int is_traced;
    uint64_t awaited;
} Entry;

static P library;
static Entry *entries[128];
static Z entry_count;
static _Atomic int64_t references[KINDS], calls_until_failure;
static _Atomic uint64_t bytes[DIRECTIONS];
static const char *_Atomic failed;
static _Atomic int waiting, hides_formats;
static _Atomic uint64_t null_arguments;
static _Atomic P lost_event, holding_event;

// What a query is told in place of the truth. Set while no other thread calls the driver.
static struct { U name; Z size; char bytes[64]; } answers[8];

// Control

const char *shim_name(Z index) { return index < entry_count ? entries[index]->name : NULL; }
uint64_t shim_calls(Z index) { return entries[index]->calls; }
uint64_t shim_bytes(U direction) { return bytes[direction]; }
int64_t shim_references(U kind) { return references[kind]; }
int64_t shim_take_references(U kind) { return atomic_exchange(&references[kind], 0); }
const char *shim_failed(void) { return failed; }

int shim_waiting(void) { return waiting; }
uint64_t shim_null_arguments(void) { return null_arguments; }
void shim_hide_formats(void) { hides_formats = 1; }
void shim_set_fate(Z index, U fate) { entries[index]->fate = fate; }
U shim_fate(Z index) { return entries[index]->fate; }
void shim_refuse_next(Z index, int count) { entries[index]->refusals = count; }
int shim_refusals(Z index) { return entries[index]->refusals; }

void shim_answer(U name, const char *bytes, Z size) {
    Z index = 0;
    while (answers[index].name && answers[index].name != name) index++;
    answers[index].name = name, answers[index].size = size;
    memcpy(answers[index].bytes, bytes, size);
}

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
    if (entry->fate == STALLED) {
        for (waiting++; entry->fate == STALLED;) usleep(1000);
        waiting--;
    }
    if (entry->fate == REFUSED) return 0;
    if (entry->refusals > 0 && entry->refusals-- > 0) return 0;
    if (atomic_fetch_sub(&calls_until_failure, 1) != 1) return 1;
    failed = entry->name;
    return 0;
}

#define LIST(...) __VA_ARGS__
#define REAL(name) ((__typeof__(&name))name##_entry.real)
#define ENTRY(name)                                                                                                    \
    static Entry name##_entry = {#name};                                                                               \
    __attribute__((constructor)) static void name##_enrol(void) { enrol(&name##_entry); }

// An entry point that returns a status, which `forward` gives.
#define CUSTOM(name, parameters, forward, on_success)                                                                  \
    ENTRY(name)                                                                                                        \
    int32_t name parameters {                                                                                          \
        int32_t status = admit(&name##_entry) ? forward : OUT_OF_RESOURCES;                                            \
        if (status == 0) { on_success; }                                                                               \
        return status;                                                                                                 \
    }

#define CALL(name, parameters, arguments, on_success) CUSTOM(name, parameters, REAL(name) arguments, on_success)

// The status of `call`, during which the thread counts as waiting if `blocks`.
#define WAITING(blocks, call) ({ waiting += !!(blocks); int32_t result = call; waiting -= !!(blocks); result; })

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

static int32_t lose(P queue, U waits, P list, P *event);
static P hold(P queue);
static void trace_command(Entry *entry, P queue, U waits, P *list, P *event);
static void trace_user_event(P event);
static void trace_status(P event);

static int takes_fate(Entry *entry, int fate) { return atomic_compare_exchange_strong(&entry->fate, &fate, FORWARDED); }

// One that starts with the queue `a`, and ends with a wait list and an event. A held command must have no wait list.
#define ENQUEUE(name, blocks, parameters, arguments, on_success)                                                       \
    CUSTOM(name, (LIST parameters, U waits, P list, P event),                                                          \
           takes_fate(&name##_entry, NEXT_LOST)   ? lose(a, waits, list, event)                                        \
           : takes_fate(&name##_entry, NEXT_HELD) ? REAL(name)(LIST arguments, 1, (P[]){hold(a)}, event)               \
                                                  : WAITING(blocks, REAL(name)(LIST arguments, waits, list, event)),   \
           references[EVENT] += event != NULL; trace_command(&name##_entry, a, waits, list, event); on_success)

#define COUNTED(object, kind)                                                                                          \
    CALL(clRetain##object, (P a), (a), references[kind]++)                                                             \
    CALL(clRelease##object, (P a), (a), references[kind]--)

// Gives the false answer to a query, if there is one.
static int falsify(U name, Z capacity, P out, Z *size) {
    for (Z index = 0; answers[index].name; index++) {
        if (answers[index].name != name) continue;
        if (out) memcpy(out, answers[index].bytes, capacity < answers[index].size ? capacity : answers[index].size);
        if (size) *size = answers[index].size;
        return 1;
    }
    return 0;
}

#define INFO(name) CUSTOM(name, (P a, U b, Z c, P d, P e), falsify(b, c, d, e) ? 0 : REAL(name)(a, b, c, d, e), )
#define DEVICE_INFO(name)                                                                                              \
    CUSTOM(name, (P a, P b, U c, Z d, P e, P f), falsify(c, d, e, f) ? 0 : REAL(name)(a, b, c, d, e, f), )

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
CALL(clGetEventInfo, (P event, U name, Z c, int32_t *out, P e), (event, name, c, out, e),
     if (event == lost_event && name == EXECUTION_STATUS && out && *out == 0) *out = OUT_OF_RESOURCES)
INFO(clGetEventProfilingInfo)
DEVICE_INFO(clGetProgramBuildInfo)
DEVICE_INFO(clGetKernelWorkGroupInfo)

CALL(clGetPlatformIDs, (U a, P b, P c), (a, b, c), )
CALL(clGetDeviceIDs, (P a, Flags b, U c, P d, P e), (a, b, c, d, e), )
CALL(clGetSupportedImageFormats, (P a, Flags b, U c, U d, P e, P f), (a, b, c, d, e, f),
     if (hides_formats && f) *(U *)f = 0)
CALL(clBuildProgram, (P a, U b, P c, P d, P e, P f), (a, b, c, d, e, f), )
CALL(clSetKernelArg, (P a, U b, Z size, P *value), (a, b, size, value),
     null_arguments += size == sizeof(P) && value && !memcmp(value, &(P){NULL}, size))
CALL(clSetEventCallback, (P a, int32_t b, P c, P d), (a, b, c, d), )
CUSTOM(clSetUserEventStatus, (P a, int32_t b), (trace_status(a), REAL(clSetUserEventStatus)(a, b)), )
CUSTOM(clWaitForEvents, (U count, P *events), WAITING(1, REAL(clWaitForEvents)(count, events)),
       for (U index = 0; index < count; index++) if (events[index] == lost_event) status = ERROR_IN_WAIT_LIST)
CALL(clFlush, (P a), (a), )
CUSTOM(clFinish, (P a), WAITING(1, REAL(clFinish)(a)), )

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
CREATE(clCreateSubBuffer, MEM, (P a, Flags b, U c, P d), (a, b, c, d), )
CREATE(clCreateImage, MEM, (P a, Flags flags, P c, P shape, P e), (a, flags, c, shape, e),
       count_allocation(flags, image_bytes(object, shape)))
CREATE(clCreateSampler, SAMPLER, (P a, U b, U c, U d), (a, b, c, d), )
CREATE(clCreateProgramWithSource, PROGRAM, (P a, U b, P c, P d), (a, b, c, d), )
CREATE(clCreateProgramWithBinary, PROGRAM, (P a, U b, P c, P d, P e, P f), (a, b, c, d, e, f), )
CREATE(clCreateKernel, KERNEL, (P a, P b), (a, b), )
// A mapping counts as a reference to its buffer.
CREATE(clEnqueueMapBuffer, MEM, (P a, P b, U c, Flags d, Z e, Z f, U g, P h, P i), (a, b, c, d, e, f, g, h, i), )
CREATE(clCreateUserEvent, EVENT, (P a), (a), trace_user_event(object))

ENQUEUE(clEnqueueWriteBuffer, c, (P a, P b, U c, Z d, Z size, P f), (a, b, c, d, size, f), bytes[WRITTEN] += size)
ENQUEUE(clEnqueueReadBuffer, c, (P a, P b, U c, Z d, Z size, P f), (a, b, c, d, size, f), bytes[READ] += size)
ENQUEUE(clEnqueueWriteImage, c, (P a, P image, U c, P d, P region, Z f, Z g, P h), (a, image, c, d, region, f, g, h),
        bytes[WRITTEN] += region_bytes(image, region))
ENQUEUE(clEnqueueReadImage, c, (P a, P image, U c, P d, P region, Z f, Z g, P h), (a, image, c, d, region, f, g, h),
        bytes[READ] += region_bytes(image, region))
ENQUEUE(clEnqueueCopyBuffer, 0, (P a, P b, P c, Z d, Z e, Z f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueCopyBufferToImage, 0, (P a, P b, P c, Z d, P e, P f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueCopyImageToBuffer, 0, (P a, P b, P c, P d, P e, Z f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueFillBuffer, 0, (P a, P b, P c, Z d, Z e, Z f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueNDRangeKernel, 0, (P a, P b, U c, P d, P e, P f), (a, b, c, d, e, f), )
ENQUEUE(clEnqueueUnmapMemObject, 0, (P a, P b, P c), (a, b, c), references[MEM]--)
ENQUEUE(clEnqueueMarkerWithWaitList, 0, (P a), (a), )
ENQUEUE(clEnqueueBarrierWithWaitList, 0, (P a), (a), )

// Enqueues a marker in place of a command, and makes its event look failed. Later commands and clFinish succeed.
static int32_t lose(P queue, U waits, P list, P *event) {
    int32_t status = REAL(clEnqueueMarkerWithWaitList)(queue, waits, list, event);
    // It is never released, so that no other event gets its address.
    if (status == 0 && event) REAL(clRetainEvent)(lost_event = *event);
    return status;
}

// A user event that the library does not know of.
static P hold(P queue) {
    P context = NULL;
    REAL(clGetCommandQueueInfo)(queue, QUEUE_CONTEXT, sizeof context, &context, NULL);
    return holding_event = REAL(clCreateUserEvent)(context, NULL);
}

void shim_end_hold(void) {
    P event = atomic_exchange(&holding_event, NULL);
    if (event) REAL(clSetUserEventStatus)(event, 0), REAL(clReleaseEvent)(event);
}

// Tracing
//
// A test cannot see by waiting that a command does not start. So this works out which user events each command waits for,
// directly or through other commands. Each user event is one bit of a set.

typedef struct { P object; uint64_t awaited, awaited_by_barrier; } Trace;

static pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int is_tracing;
// Events and queues. A queue's set is that of all its commands.
static Trace traces[1024];
static Z trace_count, user_event_count;
static uint64_t unset_user_events;

void shim_trace(void) {
    pthread_mutex_lock(&trace_lock);
    trace_count = user_event_count = unset_user_events = 0;
    for (Z index = 0; index < entry_count; index++) entries[index]->is_traced = 0;
    is_tracing = 1;
    pthread_mutex_unlock(&trace_lock);
}

// Whether an entry point's last command waits for a user event that has not been set, or -1 if it has made no command.
int shim_is_blocked(Z index) {
    pthread_mutex_lock(&trace_lock);
    int is_blocked = entries[index]->is_traced ? (entries[index]->awaited & unset_user_events) != 0 : -1;
    pthread_mutex_unlock(&trace_lock);
    return is_blocked;
}

static Trace *trace_of(P object) {
    for (Z index = 0; index < trace_count; index++)
        if (traces[index].object == object) return &traces[index];
    if (trace_count == sizeof traces / sizeof *traces) die("tracing", "there are too many events");
    traces[trace_count] = (Trace){.object = object};
    return &traces[trace_count++];
}

static void trace_user_event(P event) {
    if (!is_tracing) return;
    pthread_mutex_lock(&trace_lock);
    if (user_event_count == 64) die("tracing", "there are too many user events");
    trace_of(event)->awaited = (uint64_t)1 << user_event_count++;
    unset_user_events |= trace_of(event)->awaited;
    pthread_mutex_unlock(&trace_lock);
}

static void trace_status(P event) {
    if (!is_tracing) return;
    pthread_mutex_lock(&trace_lock);
    unset_user_events &= ~trace_of(event)->awaited;
    pthread_mutex_unlock(&trace_lock);
}

static void trace_command(Entry *entry, P queue, U waits, P *list, P *event) {
    if (!is_tracing) return;
    Flags properties = 0;
    REAL(clGetCommandQueueInfo)(queue, QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    int is_barrier = entry == &clEnqueueBarrierWithWaitList_entry;
    int is_marker = is_barrier || entry == &clEnqueueMarkerWithWaitList_entry;

    pthread_mutex_lock(&trace_lock);
    Trace *earlier = trace_of(queue);
    uint64_t awaited = 0;
    // As on PoCL, a marker or barrier that has a wait list overtakes the earlier barriers of an out-of-order queue.
    if (!(properties & OUT_OF_ORDER) || (is_marker && waits == 0)) awaited = earlier->awaited;
    else if (!is_marker) awaited = earlier->awaited_by_barrier;
    for (U index = 0; index < waits; index++) awaited |= trace_of(list[index])->awaited;

    earlier->awaited |= awaited;
    if (is_barrier) earlier->awaited_by_barrier = awaited;
    if (event) trace_of(*event)->awaited = awaited;
    entry->is_traced = 1;
    entry->awaited = awaited;
    pthread_mutex_unlock(&trace_lock);
}
