/* Checked builds. */
#include "harness.h"

static const char *const plain_source =
    "int at(global const int *p, int i) { return p[i]; }\n"
    "kernel void k(global int *out, local int *tile, int i, int j) {\n"
    "  tile[j] = at(out, i);\n"
    "  out[0] = 50; }";

static cl_int wait_for(cl_kernel kernel, cl_mem buffer, int i, int j) {
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, 2 * sizeof(int), NULL));
    OK(clSetKernelArg(kernel, 2, sizeof i, &i));
    OK(clSetKernelArg(kernel, 3, sizeof j, &j));
    OK(launch_on(queue, kernel, 1));
    return clFinish(queue);
}

static void the_environment_has_any_program_checked(void) {
    setenv("SYMBOLS_CHECK", "1", 1);
    CONTAINS(device_text(CL_DRIVER_VERSION), "checked");
    cl_kernel kernel = kernel_of(built(plain_source, ""), "k");
    cl_mem buffer = numbers(0);
    OK(wait_for(kernel, buffer, 15, 1));
    REFUSED(wait_for(kernel, buffer, 16, 1), CL_OUT_OF_RESOURCES,
            "<source>:1: out-of-bounds read through `p`: index 16 of `out`, whose length is 16, in the kernel `k`");
    REFUSED(wait_for(kernel, buffer, 0, 2), CL_OUT_OF_RESOURCES, "<source>:3: out-of-bounds write: index 2 of `tile`");
    EQUAL(element(buffer, 0), 50);

    cl_int status;
    cl_buffer_region start = {0, 4 * sizeof(int)};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, &status);
    if (status == CL_SUCCESS) REFUSED(wait_for(kernel, part, 4, 0), CL_OUT_OF_RESOURCES, "index 4 of `out`, whose length is 4");
}

static void a_binary_keeps_its_checks(void) {
    size_t size;
    const unsigned char *binary = binary_of(built(plain_source, "-symbols-check"), &size);
    cl_int status;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    OK(status);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    REFUSED(wait_for(kernel_of(program, "k"), numbers(0), -1, 0), CL_OUT_OF_RESOURCES,
            "<source>:1: out-of-bounds read through `p`: index -1 of `out`");
}

static void symbols_and_stored_pointers_are_checked(void) {
    cl_program program = built("__device__ int *data, large[20000], i;\n"
                               "__global__ void follow() { data[i] = 1; }\n"
                               "__global__ void walk() { int *p = large; p[i] = 1; }", "-x cuda -symbols-check");
    run(program, "follow", NULL);
    REFUSED(clFinish(queue), CL_OUT_OF_RESOURCES, "<source>:2: write through the null pointer `data`");
    cl_mem buffer = numbers(0);
    OK(bind_memory(program, "data", buffer));
    set(program, "i", 15);
    run(program, "follow", NULL);
    EQUAL(element(buffer, 15), 1);
    set(program, "i", 16);
    run(program, "follow", NULL);
    REFUSED(clFinish(queue), CL_OUT_OF_RESOURCES, "index 16 of a buffer whose length is 16");
    set(program, "i", 19999);
    run(program, "walk", NULL);
    set(program, "i", 20000);
    run(program, "walk", NULL);
    REFUSED(clFinish(queue), CL_OUT_OF_RESOURCES, "index 20000 of `large`, whose length is 20000");
}

MAIN(CASE(the_environment_has_any_program_checked), CASE(a_binary_keeps_its_checks),
     CASE(symbols_and_stored_pointers_are_checked))
