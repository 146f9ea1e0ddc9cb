/* Answers to the common questions about device globals, in a plain OpenCL program.
 *
 *     cc globals.c $(pkg-config --cflags --libs symbols-opencl) && ./a.out
 *
 * It runs on the first GPU, or else on the first device.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <stdio.h>
#include <stdlib.h>
#include <symbols_opencl.h>

static const char *SOURCE =
    /* How do I set a global from the host? Declare it. Any function can use it. */
    "__device__ int gain = 1;\n"
    "int amplified(int value) { return gain * value; }\n"

    /* How do I stop passing the same buffers and images to every kernel? Have the device remember them. */
    "__device__ struct { int *results; image2d_t picture; int frames; } state;\n"

    /* How do I have a table that is far larger than constant memory? Declare it. This one has 20 MB. */
    "__constant__ int squares[5000000];\n"

    /* How do I keep scratch memory between kernels, which the host never sees? Declare it. */
    "__device__ int scratch[4];\n"

    "kernel void look_up(void) {\n"
    "    int x = get_global_id(0);\n"
    "    scratch[x] = squares[read_imagei(state.picture, (int2)(x, 0)).x];\n"
    "}\n"
    "kernel void finish(void) {\n"
    "    int x = get_global_id(0);\n"
    "    state.results[x] = amplified(scratch[x]);\n"
    "    if (x == 0) state.frames++;\n"
    "}\n";

enum { WIDTH = 4, TABLE_LENGTH = 5000000 };

static void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d: %s\n", status, symbols_last_error());
    exit(1);
}

static cl_device_id find_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    for (int type = 0; type < 2; type++) {
        for (cl_uint index = 0; index < count && index < 16; index++) {
            cl_device_id device;
            if (clGetDeviceIDs(platforms[index], types[type], 1, &device, NULL) == CL_SUCCESS) return device;
        }
    }
    fputs("There is no OpenCL device.\n", stderr);
    exit(1);
}

static void launch(cl_command_queue queue, cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status);
    size_t items = WIDTH;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    check(clReleaseKernel(kernel));
}

static int square(int index) { return (index % 1000) * (index % 1000); }

int main(void) {
    /* This part is as in any OpenCL program. */
    cl_int status;
    cl_device_id device = find_device();
    char name[256];
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("Device: %s\n", name);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &status);
    check(status);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));

    cl_int pixels[WIDTH][4] = {{3}, {1004}, {2000005}, {4999999}};
    cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = 1};
    cl_mem picture = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
    check(status);
    cl_int results[WIDTH];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof results, NULL, &status);
    check(status);

    /* One call sets each symbol. */
    cl_int gain = 2;
    check(symbols_memcpy_to_symbol(queue, program, "gain", &gain, sizeof gain, 0));
    check(symbols_bind(queue, program, "state.results", sizeof buffer, &buffer));
    check(symbols_bind(queue, program, "state.picture", sizeof picture, &picture));
    cl_int *squares = malloc(TABLE_LENGTH * sizeof *squares);
    if (!squares) return 1;
    for (int index = 0; index < TABLE_LENGTH; index++) squares[index] = square(index);
    check(symbols_memcpy_to_symbol(queue, program, "squares", squares, TABLE_LENGTH * sizeof *squares, 0));
    free(squares);

    /* The kernels need no arguments. */
    launch(queue, program, "look_up");
    launch(queue, program, "finish");

    cl_int frames;
    check(symbols_memcpy_from_symbol(queue, program, &frames, "state.frames", sizeof frames, 0));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof results, results, 0, NULL, NULL));

    const symbols_info *symbols;
    size_t count;
    check(symbols_list(program, device, &symbols, &count));
    for (size_t index = 0; index < count; index++)
        printf("%-14s %-14s %zu bytes\n", symbols[index].name, symbols[index].type->name, symbols[index].type->size);

    int is_right = frames == 1;
    for (int x = 0; x < WIDTH; x++) is_right &= results[x] == gain * square(pixels[x][0]);
    puts(is_right ? "All answers are right." : "An answer is wrong.");

    clReleaseMemObject(buffer);
    clReleaseMemObject(picture);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return !is_right;
}
