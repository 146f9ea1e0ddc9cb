/* A program that is not linked to the library. It prints what its kernel has made of a symbol. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
    cl_platform_id platforms[16], platform = NULL;
    cl_device_id device = NULL;
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    while (count > 0 && !device) {
        platform = platforms[--count];
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) device = NULL;
    }
    cl_int (*read)(cl_command_queue, cl_program, void *, const char *, size_t, size_t);
    *(void **)&read = clGetExtensionFunctionAddressForPlatform(platform, "symbols_memcpy_from_symbol");
    if (!read) return puts("no layer") < 0;

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    const char *source = "__device__ int n = 41; kernel void k(void) { n++; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    clEnqueueTask(queue, clCreateKernel(program, "k", NULL), 0, NULL, NULL);
    int n = 0;
    read(queue, program, &n, "n", sizeof n, 0);
    return printf("%d\n", n) < 0;
}
