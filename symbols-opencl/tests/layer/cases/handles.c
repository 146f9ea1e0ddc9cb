/* Nothing of the layer's shows in a program or a kernel. */
#include "harness.h"

#include <pthread.h>
#include <time.h>

static const char *SOURCE = "__device__ int n = CLK_FILTER_LINEAR, *p, large[50000];\n"
                            "__constant int big[1 << 20] = { 1 };\n"
                            "kernel void first(constant float *weights, bool flag, local int *scratch, int *out) {\n"
                            "  if (out) *out = flag + big[n & 0] + large[0]; else p = 0; }\n"
                            "kernel void second(void) { n = 5; }\n";

static cl_uint count_of(cl_program program) {
    cl_uint count;
    OK(clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static const char *argument_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name) {
    static char text[64];
    OK(clGetKernelArgInfo(kernel, index, name, sizeof text, text, NULL));
    return text;
}

static void a_program_is_as_the_application_wrote_it(void) {
    cl_program program = built(SOURCE, "-DUNUSED=1 -cl-mad-enable");
    char text[1024];
    OK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    SAME_TEXT(text, SOURCE);
    SAME_TEXT(build_text(program, CL_PROGRAM_BUILD_OPTIONS), "-DUNUSED=1 -cl-mad-enable");
    OK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    SAME_TEXT(text, "first;second");
    EQUAL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 3, text, NULL), CL_INVALID_VALUE);
    cl_kernel kernels[2];
    cl_uint count;
    EQUAL(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    OK(clCreateKernelsInProgram(program, 2, kernels, &count));
    EQUAL(count, 2);
    OK(clGetKernelInfo(kernels[1], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    SAME_TEXT(text, "second");
    cl_int status;
    clCreateKernel(program, "__sym_initialize", &status);
    EQUAL(status, CL_INVALID_KERNEL_NAME);
}

static void a_kernel_has_only_its_own_arguments(void) {
    cl_kernel kernel = kernel_of(built(SOURCE, "-cl-kernel-arg-info"), "first");
    cl_uint count, space;
    OK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    EQUAL(count, 4);
    cl_mem out = numbers(0);
    EQUAL(clSetKernelArg(kernel, 4, sizeof out, &out), CL_INVALID_ARG_INDEX);
    EQUAL(clGetKernelArgInfo(kernel, 4, CL_KERNEL_ARG_NAME, 0, NULL, NULL), CL_INVALID_ARG_INDEX);
    OK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
    EQUAL(space, CL_KERNEL_ARG_ADDRESS_CONSTANT);
    SAME_TEXT(argument_text(kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "float*");
    SAME_TEXT(argument_text(kernel, 1, CL_KERNEL_ARG_TYPE_NAME), "bool");
    SAME_TEXT(argument_text(kernel, 1, CL_KERNEL_ARG_NAME), "flag");
    EQUAL(launch_on(queue, kernel, 1), CL_INVALID_KERNEL_ARGS);
    char flag = 1;
    OK(clSetKernelArg(kernel, 0, sizeof out, &out));
    OK(clSetKernelArg(kernel, 1, sizeof flag, &flag));
    OK(clSetKernelArg(kernel, 2, 16, NULL));
    OK(clSetKernelArg(kernel, 3, sizeof out, &out));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    EQUAL(element(out, 0), 2);
}

static void CL_CALLBACK count_call(cl_mem object, void *calls) {
    (void)object;
    ++*(int *)calls;
}

static void the_last_release_frees_everything(void) {
    cl_uint before, after;
    OK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof before, &before, NULL));
    cl_program program = built(SOURCE, ""), owner;
    EQUAL(count_of(program), 1);
    int freed = 0;
    cl_mem bound = numbers(0), own;
    OK(symbols_get_memory(queue, program, "large", &own, NULL, NULL));
    OK(clSetMemObjectDestructorCallback(bound, count_call, &freed));
    OK(clSetMemObjectDestructorCallback(own, count_call, &freed));
    OK(bind_memory(program, "p", bound));
    OK(clReleaseMemObject(bound));
    cl_kernel kernel = kernel_of(program, "second");
    OK(clRetainKernel(kernel));
    OK(clReleaseProgram(program));
    OK(clReleaseKernel(kernel));
    OK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL));
    EQUAL(owner == program, 1);
    EQUAL(count_of(owner), 1);
    EQUAL(freed, 0);
    OK(clReleaseKernel(kernel));
    /* A driver's own thread may let go of a command a little after it has completed. */
    for (int tries = 0; tries < 500; tries++) {
        OK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof after, &after, NULL));
        if (after == before && freed == 2) break;
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    EQUAL(freed, 2);
    EQUAL(after, before);
}

static void CL_CALLBACK note_status(cl_program program, void *noted) {
    cl_build_status status;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    *(int *)noted += status == CL_BUILD_SUCCESS ? 1 : 100;
}

static void a_build_calls_back_once_with_the_applications_program(void) {
    int noted = 0;
    OK(clBuildProgram(from_source(SOURCE), 1, &device, "", note_status, &noted));
    EQUAL(noted, 1);
    OK(clBuildProgram(from_source("#ifndef G\nkernel void k(global int *o) { *o = 1; }\n#endif"), 0, NULL, "", note_status, &noted));
    EQUAL(noted, 2);
    EQUAL(clBuildProgram(from_source("__device__ int n = ;"), 0, NULL, "", note_status, &noted), CL_BUILD_PROGRAM_FAILURE);
    EQUAL(noted, 102);
    EQUAL(clBuildProgram(from_source(SOURCE), 0, NULL, "", NULL, &noted), CL_INVALID_VALUE);
    EQUAL(clBuildProgram(from_source(SOURCE), 1, NULL, "", NULL, NULL), CL_INVALID_VALUE);
}

static void a_clone_has_the_arguments_and_the_symbols(void) {
    if (strncmp(device_text(CL_DEVICE_VERSION), "OpenCL 3", 8) || platform_is("Oclgrind")) skip("the driver has no clones");
    cl_program program = built("__device__ int n, *p = &n; kernel void k(global int *none, int step) { if (!none) *p += step; }", "");
    cl_kernel kernel = kernel_of(program, "k");
    int step = 40;
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    OK(clSetKernelArg(kernel, 1, sizeof step, &step));
    OK(launch_on(queue, kernel, 1));
    cl_int status;
    cl_kernel clone = clCloneKernel(kernel, &status);
    OK(status);
    step = -38;
    OK(clSetKernelArg(kernel, 1, sizeof step, &step));
    OK(launch_on(queue, kernel, 1));
    OK(clReleaseKernel(kernel));
    OK(launch_on(queue, clone, 1));
    EQUAL(get(program, "n"), 42);
}

/* The runner asks PoCL for two devices of different kinds. */
static void each_of_two_devices_has_its_own_values(void) {
    cl_device_id devices[2];
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    if (count < 2) skip("the platform has one device");
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cl_command_queue queues[] = {new_queue(devices[0], 0), new_queue(devices[1], 0)};
    cl_program program = built("__device__ int n = 1, *p = &n; kernel void k(int step) { *p += step; }", "");
    for (int round = 0; round < 2; round++) {
        cl_kernel kernel = kernel_of(program, "k");
        int step = 10;
        OK(clSetKernelArg(kernel, 0, sizeof step, &step));
        queue = queues[1];
        set(program, "n", 100);
        for (int launch = 0; launch < 3; launch++) OK(launch_on(queues[launch % 2], kernel, 1));
        EQUAL(get(program, "n"), 110);
        queue = queues[0];
        EQUAL(get(program, "n"), 21);
        size_t sizes[2];
        OK(clGetKernelWorkGroupInfo(kernel, devices[1], CL_KERNEL_WORK_GROUP_SIZE, sizeof *sizes, sizes, NULL));

        /* The second round runs on the binaries. */
        OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
        const unsigned char *binaries[] = {malloc(sizes[0]), malloc(sizes[1])};
        OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
        cl_int status;
        if (platform_is("Portable")) {
            const unsigned char *swapped[] = {binaries[1], binaries[0]};
            clCreateProgramWithBinary(context, 2, devices, (size_t[]){sizes[1], sizes[0]}, swapped, NULL, &status);
            REFUSED(status, CL_INVALID_BINARY, "another device");
        }
        program = clCreateProgramWithBinary(context, 2, devices, sizes, binaries, NULL, &status);
        OK(status);
        OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    }
    program = from_source("__device__ int n = 7;");
    OK(clBuildProgram(program, 1, &devices[1], "", NULL, NULL));
    int value;
    EQUAL(symbols_memcpy_from_symbol(queues[0], program, &value, "n", 4, 0), CL_INVALID_PROGRAM_EXECUTABLE);
    queue = queues[1];
    EQUAL(get(program, "n"), 7);
}

static void sub_devices_have_values_as_their_context_counts_them(void) {
    const cl_device_partition_property singly[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id parts[1024];
    cl_uint count = 0;
    OK(clGetDeviceInfo(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof count, &count, NULL));
    if (count < 2) skip("the device has no parts");
    OK(clCreateSubDevices(device, singly, 1024, parts, NULL));
    context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
    cl_command_queue queues[] = {new_queue(parts[0], 0), new_queue(parts[1], 0)};
    cl_program program = built("__device__ int n = 1; kernel void k(void) { n += 10; }", "");
    queue = queues[1];
    set(program, "n", 100);
    run(program, "k", NULL);
    EQUAL(get(program, "n"), 110);
    queue = queues[0];
    run(program, "k", NULL);
    /* PoCL 3.1 makes a context of the whole device, and then the parts are one device. */
    OK(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL));
    EQUAL(get(program, "n"), count == 2 ? 11 : 120);
}

enum { THREADS = 6, ROUNDS = 100 };
static cl_program common;
static cl_kernel common_kernel;

static void *work(void *slot) {
    int index = *(int *)slot;
    cl_command_queue own = new_queue(device, 0);
    char name[32];
    snprintf(name, sizeof name, "inputs[%d]", index);
    for (int round = 0; round < ROUNDS; round++) {
        cl_kernel kernel = kernel_of(common, "add");
        OK(clSetKernelArg(kernel, 0, sizeof index, &index));
        OK(symbols_memcpy_to_symbol(own, common, name, &round, sizeof round, 0));
        OK(launch_on(own, kernel, 1));
        OK(launch_on(own, common_kernel, 1));
        OK(clReleaseKernel(kernel));
    }
    OK(clFinish(own));
    OK(clReleaseProgram(built("__device__ int n;", "")));
    return NULL;
}

static void many_threads_share_a_program_and_a_kernel(void) {
    need_real_queues();
    common = built("__device__ int inputs[8], sums[8], calls, *counter = &calls;\n"
                   "kernel void add(int index) { sums[index] += inputs[index]; }\n"
                   "kernel void count(void) { atomic_inc(counter); }", "");
    common_kernel = kernel_of(common, "count");
    pthread_t threads[THREADS];
    int indices[THREADS], sums[THREADS];
    for (int index = 0; index < THREADS; index++) {
        indices[index] = index;
        OK(pthread_create(&threads[index], NULL, work, &indices[index]));
    }
    for (int index = 0; index < THREADS; index++) OK(pthread_join(threads[index], NULL));
    OK(symbols_memcpy_from_symbol(queue, common, sums, "sums", sizeof sums, 0));
    for (int index = 0; index < THREADS; index++) EQUAL(sums[index], ROUNDS * (ROUNDS - 1) / 2);
    EQUAL(get(common, "calls"), THREADS * ROUNDS);
}

static void a_command_buffer_takes_a_kernel_whose_hidden_arguments_stay(void) {
    if (!strstr(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_command_buffer")) skip("the device has no command buffers");
    void *(*create)(cl_uint, cl_command_queue *, void *, cl_int *);
    cl_int (*record)(void *, void *, void *, cl_kernel, cl_uint, void *, size_t *, void *, cl_uint, void *, void *, void *);
    cl_int (*finish)(void *), (*enqueue)(cl_uint, void *, void *, cl_uint, void *, void *);
    *(void **)&create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
    *(void **)&record = clGetExtensionFunctionAddressForPlatform(platform, "clCommandNDRangeKernelKHR");
    *(void **)&finish = clGetExtensionFunctionAddressForPlatform(platform, "clFinalizeCommandBufferKHR");
    *(void **)&enqueue = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
    cl_program program = built("__device__ int n, *p; kernel void twice(void) { n *= 2; } kernel void follow(void) { *p = 1; }", "");
    void *commands = create(1, &queue, NULL, NULL);
    size_t one = 1;
    REFUSED(record(commands, NULL, NULL, kernel_of(program, "follow"), 1, NULL, &one, NULL, 0, NULL, NULL, NULL),
            CL_INVALID_OPERATION, "`follow`");
    OK(record(commands, NULL, NULL, kernel_of(program, "twice"), 1, NULL, &one, NULL, 0, NULL, NULL, NULL));
    OK(finish(commands));
    set(program, "n", 21);
    OK(enqueue(0, NULL, commands, 0, NULL, NULL));
    EQUAL(get(program, "n"), 42);
}

/* There are more kernels than the registry has buckets, and their addresses are used again. */
static void thousands_of_kernels_are_told_apart(void) {
    enum { COUNT = 3000 };
    static cl_kernel kernels[COUNT];
    cl_program ours = built("__device__ int n; kernel void none(void) { n++; } kernel void one(int a) { n += a; }", "");
    cl_program plain = built("kernel void two(int a, int b) {}", "");
    const char *names[] = {"none", "one", "two"};
    for (int round = 0; round < 3; round++) {
        for (int index = 0; index < COUNT; index++) {
            int count = (index + round) % 3;
            if (round) OK(clReleaseKernel(kernels[index]));
            kernels[index] = kernel_of(count == 2 ? plain : ours, names[count]);
        }
        for (int index = 0; index < COUNT; index++) {
            int count = (index + round) % 3;
            if (count) OK(clSetKernelArg(kernels[index], count - 1, sizeof index, &index));
            if (count < 2) REFUSED(clSetKernelArg(kernels[index], count, sizeof index, &index), CL_INVALID_ARG_INDEX, names[count]);
        }
    }
}

MAIN(CASE(thousands_of_kernels_are_told_apart),
     CASE(a_program_is_as_the_application_wrote_it), CASE(a_kernel_has_only_its_own_arguments),
     CASE(the_last_release_frees_everything), CASE(a_build_calls_back_once_with_the_applications_program),
     CASE(a_clone_has_the_arguments_and_the_symbols), CASE(each_of_two_devices_has_its_own_values),
     CASE(sub_devices_have_values_as_their_context_counts_them),
     CASE(many_threads_share_a_program_and_a_kernel), CASE(a_command_buffer_takes_a_kernel_whose_hidden_arguments_stay))
