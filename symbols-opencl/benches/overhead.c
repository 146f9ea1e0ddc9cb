/* One contender of the benchmark. For each line that it reads, it does that work once and prints the nanoseconds that one
 * repetition took. The same executable runs on the bare driver and under the layer. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OK(call) ((call) == CL_SUCCESS ? (void)0 : fail(#call))

enum { GROUP = 256, LAUNCHES = 1000, FILTERS = 10 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int (*write_symbol)(cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, const void *, cl_uint,
                              const cl_event *, cl_event *);

static void fail(const char *what) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * time.tv_sec + time.tv_nsec;
}

static cl_program built(const char *source) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return program;
}

static cl_mem zeros(size_t size_bytes) {
    void *contents = calloc(1, size_bytes);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size_bytes, contents, NULL);
    free(contents);
    return buffer;
}

static void launch(cl_kernel kernel, size_t items) {
    size_t group = GROUP;
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

/* Each build has a text that no cache has seen, with an include guard of its own, as a real source has. */
static double cold_build(void) {
    static char source[1 << 14];
    long long mark = (long long)now_ns() ^ getpid();
    int length = sprintf(source, "#ifndef GUARD_%lld\n#define GUARD_%lld\n#ifdef cl_khr_fp64\ntypedef double real;\n#else\n"
                                 "typedef float real;\n#endif\n#endif\n", mark, mark);
    for (int index = 0; index < 20; index++)
        length += sprintf(source + length,
                          "kernel void k%d(global real *out, global const real *in, int n) {\n  real sum = %lld;\n"
                          "  for (int i = 0; i < n; i++) sum += sqrt(in[i * n + get_global_id(0)]) * %d;\n"
                          "  out[get_global_id(0)] = sum;\n}\n", index, mark, index);
    double start = now_ns();
    cl_program program = built(source);
    double taken = now_ns() - start;
    OK(clReleaseProgram(program));
    return taken;
}

/* A small kernel adds a value to each element. `writes` is 0 for a launch alone, 1 for writes that do not block, and 2 for
 * those that do. */
static double small_launches(int is_symbol, int writes) {
    static cl_program programs[2];
    static cl_kernel kernels[2];
    static cl_mem out, value;
    static int values[LAUNCHES], expected;
    if (!out) {
        out = zeros(GROUP * sizeof(int));
        value = zeros(sizeof(int));
        /* Under the layer, an untouched kernel's launch costs most while a translated one is alive. */
        for (int which = 0; which < (write_symbol ? 2 : 1); which++) {
            programs[which] = built(which ? "__device__ int value; kernel void k(global int *out) { out[get_global_id(0)] += value; }"
                                          : "kernel void k(global int *out, global const int *value) { out[get_global_id(0)] += *value; }");
            kernels[which] = clCreateKernel(programs[which], "k", NULL);
        }
        OK(clSetKernelArg(kernels[0], 1, sizeof value, &value));
        for (int index = 0; index < LAUNCHES; index++) values[index] = (index + 1) % 8;
    }
    double start = now_ns();
    for (int index = 0; index < LAUNCHES; index++) {
        cl_bool blocks = writes == 2;
        if (writes && is_symbol) OK(write_symbol(queue, programs[1], "value", blocks, sizeof(int), 0, &values[index], 0, NULL, NULL));
        if (writes && !is_symbol) OK(clEnqueueWriteBuffer(queue, value, blocks, 0, sizeof(int), &values[index], 0, NULL, NULL));
        OK(clSetKernelArg(kernels[is_symbol], 0, sizeof out, &out));
        launch(kernels[is_symbol], GROUP);
        expected += writes ? values[index] : 0;
    }
    OK(clFinish(queue));
    double taken = now_ns() - start;
    int sum;
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
    if (sum != expected) fail("the sum of the values");
    return taken / LAUNCHES;
}

/* The same work as filter.cu. */
static double filter(const char *source, size_t items) {
    static cl_program program;
    static cl_kernel kernel;
    static cl_mem in, out;
    float taps[64], input = 0.5f, expected = input, result;
    if (!program) {
        program = built(source);
        kernel = clCreateKernel(program, "uniform_taps", NULL);
        in = zeros(items * sizeof input);
        out = zeros(items * sizeof input);
        OK(clEnqueueFillBuffer(queue, in, &input, sizeof input, 0, items * sizeof input, 0, NULL, NULL));
        OK(clSetKernelArg(kernel, 0, sizeof in, &in));
        OK(clSetKernelArg(kernel, 1, sizeof out, &out));
    }
    for (int tap = 0; tap < 64; tap++) taps[tap] = rand() % 256 / 65536.0f;
    OK(write_symbol(queue, program, "TAPS", CL_TRUE, sizeof taps, 0, taps, 0, NULL, NULL));
    double start = now_ns();
    for (int repeat = 0; repeat < FILTERS; repeat++) launch(kernel, items);
    OK(clFinish(queue));
    double taken = now_ns() - start;
    for (int pass = 0; pass < 8; pass++) {
        float x = expected;
        for (int tap = 0; tap < 64; tap++) expected = fmaf(taps[tap], x, expected);
    }
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, (items - 1) * sizeof result, sizeof result, &result, 0, NULL, NULL));
    if (result != expected) fail("the filter's result");
    return taken / FILTERS;
}

/* Its arguments are the name of the platform and the filter's source. */
int main(int count, char **arguments) {
    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    clGetPlatformIDs(16, platforms, &platform_count);
    for (cl_uint index = 0; index < platform_count && !device && count > 2; index++) {
        char name[256];
        OK(clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strcmp(name, arguments[1])) continue;
        OK(clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        if (clGetExtensionFunctionAddressForPlatform(platforms[index], "symbols_bind"))
            *(void **)&write_symbol = clGetExtensionFunctionAddressForPlatform(platforms[index], "clEnqueueWriteGlobalVariableINTEL");
    }
    if (!device) fail("finding the device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    char work[32];
    size_t number;
    while (scanf("%31s %zu", work, &number) == 2) {
        if (!strcmp(work, "has-layer")) printf("%d\n", write_symbol != NULL);
        else if (!strcmp(work, "build")) printf("%.0f\n", cold_build());
        else if (!strcmp(work, "buffer")) printf("%.0f\n", small_launches(0, number));
        else if (!strcmp(work, "symbol")) printf("%.0f\n", small_launches(1, number));
        else if (!strcmp(work, "filter")) printf("%.0f\n", filter(arguments[2], number));
        else fail(work);
        fflush(stdout);
    }
    return 0;
}
