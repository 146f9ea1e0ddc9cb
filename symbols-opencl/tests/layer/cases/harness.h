/* What the cases share. Each file is one program, whose argument names the case to run, or is "--list". */
#ifndef HARNESS_H
#define HARNESS_H

#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <symbols_opencl.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

#define FAIL(...) (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__), fputs("\n", stderr), exit(1))

#define EQUAL(actual, expected) \
    do { \
        double actual_ = (actual), expected_ = (expected); \
        if (actual_ != expected_) \
            FAIL("%s is %.17g, and not %.17g. The last error: %s", #actual, actual_, expected_, symbols_last_error()); \
    } while (0)

#define OK(call) EQUAL(call, CL_SUCCESS)

#define SAME_TEXT(actual, expected) \
    do { \
        const char *actual_ = (actual); \
        if (strcmp(actual_, expected)) FAIL("%s is \"%s\", and not \"%s\"", #actual, actual_, expected); \
    } while (0)

#define CONTAINS(text, words) \
    do { \
        const char *text_ = (text); \
        if (!strstr(text_, words)) FAIL("\"%s\" lacks \"%s\"", text_, words); \
    } while (0)

/* Checks a call's code, and that the words for it name the cause. */
#define REFUSED(call, code, words) \
    do { \
        EQUAL(call, code); \
        CONTAINS(symbols_last_error(), words); \
    } while (0)

/* Ends a case that needs something that the driver lacks. */
static inline void skip(const char *reason) {
    puts(reason);
    exit(77);
}

static inline const char *device_text(cl_device_info name) {
    static char text[1 << 14];
    OK(clGetDeviceInfo(device, name, sizeof text, text, NULL));
    return text;
}

static inline int platform_is(const char *words) {
    char name[256];
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    for (const char *start = name; *start; start++) {
        size_t at = 0;
        while (words[at] && tolower(start[at]) == tolower(words[at])) at++;
        if (!words[at]) return 1;
    }
    return 0;
}

static inline cl_command_queue new_queue(cl_device_id on, cl_command_queue_properties properties) {
    cl_int status;
    cl_command_queue made = clCreateCommandQueue(context, on, properties, &status);
    if (status == CL_INVALID_QUEUE_PROPERTIES) skip("the device has no such queue");
    OK(status);
    return made;
}

/* Opens the first device of the platform that SYMBOLS_DEVICE names, or of any. */
static inline void open_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    const char *wanted = getenv("SYMBOLS_DEVICE");
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint index = 0; index < count && !device; index++) {
        platform = platforms[index];
        if (wanted && !platform_is(wanted)) continue;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) device = NULL;
    }
    if (!device) FAIL("there is no OpenCL device");
    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    OK(status);
    queue = new_queue(device, 0);
}

static inline cl_program from_source(const char *source) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    OK(status);
    return program;
}

static inline const char *build_text(cl_program program, cl_program_build_info name) {
    static char text[1 << 16];
    OK(clGetProgramBuildInfo(program, device, name, sizeof text, text, NULL));
    return text;
}

static inline cl_program built(const char *source, const char *options) {
    cl_program program = from_source(source);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        FAIL("the program does not build: %s\n%s", symbols_last_error(), build_text(program, CL_PROGRAM_BUILD_LOG));
    return program;
}

static inline cl_kernel kernel_of(cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    OK(status);
    return kernel;
}

static inline cl_int launch_on(cl_command_queue on, cl_kernel kernel, size_t items) {
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

/* Runs one work-item of a kernel that takes this buffer, or nothing if it is null. */
static inline void run(cl_program program, const char *name, cl_mem buffer) {
    cl_kernel kernel = kernel_of(program, name);
    if (buffer) OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(launch_on(queue, kernel, 1));
    OK(clReleaseKernel(kernel));
}

/* A buffer of 16 numbers that count up from `first`. */
static inline cl_mem numbers(int first) {
    int values[16];
    for (int index = 0; index < 16; index++) values[index] = first + index;
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    OK(status);
    return buffer;
}

/* Two pixels in a row, whose channels are `first` and `first + 1`. */
static inline cl_mem picture(float first, cl_channel_type type) {
    float pixels[8] = {first, first, first, first, first + 1, first + 1, first + 1, first + 1};
    cl_image_format format = {CL_RGBA, type};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    cl_int status;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
    OK(status);
    return image;
}

static inline int element(cl_mem buffer, size_t index) {
    int value;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static inline int get(cl_program program, const char *name) {
    int value;
    OK(symbols_memcpy_from_symbol(queue, program, &value, name, sizeof value, 0));
    return value;
}

static inline void set(cl_program program, const char *name, int value) {
    OK(symbols_memcpy_to_symbol(queue, program, name, &value, sizeof value, 0));
}

static inline cl_int bind_memory(cl_program program, const char *name, cl_mem object) {
    return symbols_bind(queue, program, name, sizeof object, &object);
}

/* The binary of a program that has one device. */
static inline unsigned char *binary_of(cl_program program, size_t *size) {
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    unsigned char *binary = malloc(*size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

static inline int is_translated(cl_program program) {
    size_t size;
    unsigned char *binary = binary_of(program, &size);
    int is_ours = size > 8 && !memcmp(binary + 1, "SYMBOLS", 7);
    free(binary);
    return is_ours;
}

/* With checks, the layer translates every source. */
static inline void need_untranslated_programs(void) {
    unsetenv("SYMBOLS_CHECK");
}

/* Oclgrind runs a queue in the calling thread, so it can have no held commands and no second thread. */
static inline void need_real_queues(void) {
    if (platform_is("Oclgrind")) skip("the driver's queues do not run by themselves");
}

typedef struct {
    const char *name;
    void (*body)(void);
} Case;

#define CASE(body) {#body, body}

/* This program's path, for the cases that start another process. */
static const char *own_path;

/* OCL_ICD_FILENAMES as it was at the start. The CUDA toolkit's loader cuts the variable short where it lies. */
static const char *driver_list;

static inline int run_case(int count, char **arguments, const Case *cases, size_t length) {
    own_path = arguments[0];
    if (getenv("OCL_ICD_FILENAMES")) driver_list = strdup(getenv("OCL_ICD_FILENAMES"));
    for (size_t index = 0; index < length && count > 1; index++) {
        if (!strcmp(arguments[1], "--list")) puts(cases[index].name);
        if (strcmp(arguments[1], cases[index].name)) continue;
        open_device();
        cases[index].body();
        OK(clFinish(queue));
        return 0;
    }
    return count > 1 && !strcmp(arguments[1], "--list") ? 0 : 2;
}

#define MAIN(...) \
    int main(int count, char **arguments) { \
        const Case cases[] = {__VA_ARGS__}; \
        return run_case(count, arguments, cases, sizeof cases / sizeof *cases); \
    }

#endif
