/* Device globals for OpenCL.
 *
 * With this library in front of the driver, a kernel's source can declare variables that outlive a launch:
 *
 *     __device__ int n;
 *     kernel void count(void) { atomic_inc(&n); }
 *
 * and the host can reach them by name:
 *
 *     int n = 5;
 *     symbols_memcpy_to_symbol(queue, program, "n", &n, sizeof n, 0);
 *
 * Link with -lsymbols_opencl before -lOpenCL, as `pkg-config --libs symbols-opencl` does. A program that has the library
 * only as a layer, through OPENCL_LAYERS, finds each function here with clGetExtensionFunctionAddressForPlatform.
 *
 * Each program has its own symbols, and each of its devices has its own values. A build gives them their initial values.
 *
 * A name is a symbol's, such as "n", or a part of one, such as "state.gain" or "grid[2][3].x". A function's static
 * variable is "function::name", or just "name" if there is no other.
 *
 * All functions can be called from any thread. Each returns CL_SUCCESS, or one of the codes that it lists, or one of these:
 *
 *     CL_INVALID_COMMAND_QUEUE        The queue is not valid.
 *     CL_INVALID_PROGRAM              The program is not valid.
 *     CL_INVALID_CONTEXT              The queue, the program, an event or an object belongs to another context.
 *     CL_INVALID_PROGRAM_EXECUTABLE   The program has not been built for the device.
 *     CL_INVALID_VALUE                The name is null.
 *     CL_INVALID_ARG_VALUE            The name is no symbol of the program, or no part of one.
 *     CL_OUT_OF_RESOURCES             The device lacks memory, or a read has waited for a launch whose assert failed.
 *     CL_OUT_OF_HOST_MEMORY           The host lacks memory.
 */
#ifndef SYMBOLS_OPENCL_H
#define SYMBOLS_OPENCL_H

#include <CL/cl.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Copies ---- */

/* Copies `size` bytes to or from a symbol, starting `offset` bytes into it, and returns when that is done. The copy is a
 * command on the queue, and reaches the values of the queue's device. The arguments are in CUDA's order.
 *
 *     CL_INVALID_VALUE       The host's pointer is null, or the bytes do not fit the symbol.
 *     CL_INVALID_OPERATION   The symbol is an image or a sampler, which has no bytes.
 */
cl_int symbols_memcpy_to_symbol(cl_command_queue queue, cl_program program, const char *name, const void *from,
                                size_t size, size_t offset);
cl_int symbols_memcpy_from_symbol(cl_command_queue queue, cl_program program, void *to, const char *name, size_t size,
                                  size_t offset);

/* The same copies as Intel's draft extension cl_intel_global_variable_access has them. The size comes before the offset.
 * They block, wait for events and give an event as clEnqueueWriteBuffer and clEnqueueReadBuffer do, and have those
 * functions' errors for the list of events. The event has one of the two command types below.
 */
cl_int CL_API_CALL clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name,
                                                     cl_bool blocking, size_t size, size_t offset, const void *from,
                                                     cl_uint count, const cl_event *after, cl_event *event);
cl_int CL_API_CALL clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name,
                                                    cl_bool blocking, size_t size, size_t offset, void *to,
                                                    cl_uint count, const cl_event *after, cl_event *event);

#ifndef CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL
#define CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL 0x418E
#define CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL 0x418F
#endif

/* Gives the buffer that holds a symbol on the queue's device, and where the symbol is in it, for clEnqueueCopyBuffer,
 * clEnqueueFillBuffer and the like. Other symbols may share the buffer, so keep to these bytes. The buffer is not retained
 * for the caller, and lives until the program is built again or is released with its kernels. Any result may be null.
 * A kernel that names a symbol in the buffer cannot take the buffer as an argument too: that gives CL_INVALID_ARG_VALUE.
 *
 *     CL_INVALID_OPERATION   The symbol is an image or a sampler.
 */
cl_int symbols_get_memory(cl_command_queue queue, cl_program program, const char *name, cl_mem *buffer, size_t *offset,
                          size_t *size);

/* ---- Objects ---- */

/* Gives a pointer, an image or a sampler its object on the queue's device, and retains the object. As for clSetKernelArg,
 * `object` points to a cl_mem or a cl_sampler, and `size` is the size of that. A null `object`, or a null handle, makes a
 * pointer null and leaves an image or a sampler unbound. Launching a kernel that uses an unbound one gives
 * CL_INVALID_KERNEL_ARGS.
 *
 * Launches that are already enqueued keep the old object. To ensure that for a pointer, the call waits for the queue, and
 * for the program's launches that follow pointers.
 *
 *     CL_INVALID_ARG_SIZE     `size` is wrong.
 *     CL_INVALID_MEM_OBJECT   The object is no buffer, or no image of the declared dimensions whose pixels suit the source.
 *     CL_INVALID_SAMPLER      The object is no sampler.
 *     CL_INVALID_OPERATION    The symbol is no pointer, image or sampler.
 *     CL_OUT_OF_RESOURCES     The program's pointers already lead into eight buffers. Nothing is changed.
 */
cl_int symbols_bind(cl_command_queue queue, cl_program program, const char *name, size_t size, const void *object);

/* ---- Types and layouts ----
 *
 * What these functions point to belongs to the program, and lives until it is built again or released.
 */

typedef enum symbols_kind {
    SYMBOLS_SIGNED,
    SYMBOLS_UNSIGNED,
    SYMBOLS_FLOAT, /* half, float or double */
    SYMBOLS_BOOL,
    SYMBOLS_VECTOR,
    SYMBOLS_ARRAY,
    SYMBOLS_STRUCT,
    SYMBOLS_UNION,
    SYMBOLS_POINTER, /* Its bytes are no address. Set it with symbols_bind. */
    SYMBOLS_IMAGE,
    SYMBOLS_SAMPLER,
    SYMBOLS_BUFFER, /* A CUDA texture over a buffer. Set it with symbols_bind. */
    SYMBOLS_OPAQUE  /* Only its name and its size are known. */
} symbols_kind;

typedef struct symbols_type symbols_type;

typedef struct symbols_member {
    const char *name; /* It is empty for an anonymous struct or union. */
    size_t offset;    /* In bytes, from the start of the struct. */
    const symbols_type *type;
} symbols_member;

struct symbols_type {
    symbols_kind kind;
    const char *name;              /* Such as "float4[16]". */
    size_t size;                   /* In bytes, with any padding. It is 0 for an image, a sampler or a buffer. */
    size_t count;                  /* The number of elements, lanes or members. */
    const symbols_type *element;   /* Of a vector, an array or a buffer, and else null. */
    const symbols_member *members; /* Of a struct or a union, and else null. */
};

typedef struct symbols_info {
    const char *name; /* That of the whole symbol. */
    const symbols_type *type;
    size_t offset;       /* In bytes, from the start of the whole symbol. */
    cl_bool is_constant; /* Whether kernels can only read it. */
} symbols_info;

/* Gives the array of a program's symbols, and its length. An image or a sampler in a struct is listed by itself, as
 * "state.picture", and is eight unused bytes in the struct. A null device stands for the first that the program was built
 * for. Either result may be null.
 */
cl_int symbols_list(cl_program program, cl_device_id device, const symbols_info **symbols, size_t *count);

/* Describes one symbol, or a part of one. */
cl_int symbols_find(cl_program program, cl_device_id device, const char *name, symbols_info *info);

/* ---- Errors ---- */

/* Says in words why this thread's last call failed, among those of this header and OpenCL's calls on programs and kernels
 * and its waits. It is empty if none has. The text lives until this thread's next failure.
 */
const char *symbols_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
