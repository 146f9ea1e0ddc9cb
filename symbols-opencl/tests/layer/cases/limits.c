/* Launches and arguments that a driver would crash on or misread, if they were passed on as they are. */
#include "harness.h"

static cl_int launch_groups(cl_kernel kernel, size_t groups, size_t size) {
    size_t items = groups * size;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &size, 0, NULL, NULL);
}

static size_t largest_group(cl_kernel kernel) {
    size_t size;
    OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL));
    return size;
}

static void large_private_arrays_run_or_are_refused(void) {
    if (!platform_is("Portable")) skip("only PoCL keeps a group's arrays on one stack");
    cl_program program = built("__device__ int right, zero;\n"
                               "kernel void k(void) {\n"
                               "  int t = get_global_id(0), at = (t * 37 + zero) & 16383, stack[16384];\n"
                               "  for (int i = 0; i < 16384; i++) stack[i] = i + t;\n"
                               "  atomic_add(&right, stack[at] - t == at); }", "");
    cl_kernel kernel = kernel_of(program, "k");
    size_t most = largest_group(kernel);
    OK(launch_on(queue, kernel, 4096));
    OK(launch_groups(kernel, 2, most));
    EQUAL(get(program, "right"), 4096 + 2 * most);
    // Checks keep the start and the size of `right`.
    const char *checks = getenv("SYMBOLS_CHECK");
    const char *words = checks && atoi(checks) ? "65552 bytes of private arrays" : "65536 bytes of private arrays";
    if (most < 4096) REFUSED(launch_groups(kernel, 1, 4096), CL_INVALID_WORK_GROUP_SIZE, words);
}

static void a_cuda_block_has_at_most_1024_threads_or_its_bound(void) {
    cl_program program = built("__device__ unsigned most; __global__ void k() { atomicMax(&most, blockDim.x); }"
                               "__global__ void __launch_bounds__(384) bounded() { most = blockDim.x; }", "-x cuda");
    cl_kernel kernel = kernel_of(program, "k");
    OK(launch_on(queue, kernel, platform_is("Portable") ? 1 << 20 : 1 << 12));
    EQUAL(get(program, "most") <= 1024, 1);
    EQUAL(largest_group(kernel) <= 1024, 1);
    REFUSED(launch_groups(kernel, 1, 1025), CL_INVALID_WORK_GROUP_SIZE, "1024 threads, not 1025");
    cl_kernel bounded = kernel_of(program, "bounded");
    REFUSED(launch_groups(bounded, 1, 385), CL_INVALID_WORK_GROUP_SIZE, "384 threads, not 385");
    OK(launch_groups(bounded, 1, 384));
    EQUAL(get(program, "most"), 384);
}

static void too_much_local_memory_is_refused(void) {
    cl_device_type type;
    cl_ulong most;
    OK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof most, &most, NULL));
    if (type & CL_DEVICE_TYPE_GPU) skip("the driver checks that itself");
    cl_program program = built("__device__ int n;\n"
                               "__global__ void k() {\n"
                               "  __shared__ int own[256]; extern __shared__ int more[];\n"
                               "  own[threadIdx.x] = more[threadIdx.x] = 21; __syncthreads(); n = own[n] + more[n]; }", "-x cuda");
    cl_kernel kernel = kernel_of(program, "k");
    OK(clSetKernelArg(kernel, 0, most - 512, NULL));
    REFUSED(launch_groups(kernel, 1, 1), CL_OUT_OF_RESOURCES, "bytes of local memory");
    REFUSED(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES, "bytes of local memory");
    OK(clSetKernelArg(kernel, 0, most / 2, NULL));
    OK(launch_groups(kernel, 1, 1));
    EQUAL(get(program, "n"), 42);
}

static void a_kernel_with_a_long_name_runs(void) {
    char name[401] = {0}, source[1024], own[1024];
    memset(name, 'k', 400);
    sprintf(source, "__device__ int n; template <class T> struct a_box_with_a_long_name {};\n"
                    "template <class T> __global__ void add() { n += 40; } __global__ void %s() { n += 2; }", name);
    cl_program program = built(source, "-x cuda");
    run(program, name, NULL);
    run(program, "add<a_box_with_a_long_name<a_box_with_a_long_name<a_box_with_a_long_name<a_box_with_a_long_name<"
                 "a_box_with_a_long_name<a_box_with_a_long_name<a_box_with_a_long_name<int>>>>>>>>", NULL);
    EQUAL(get(program, "n"), 42);
    OK(clGetKernelInfo(kernel_of(program, name), CL_KERNEL_FUNCTION_NAME, sizeof own, own, NULL));
    SAME_TEXT(own, name);
}

static void an_argument_must_suit_its_parameter(void) {
    cl_program program = built("__device__ int seen;\n"
                               "__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, float3 v, bool on) {\n"
                               "  if (on) surf2Dwrite(make_int4(1, 2, 3, 4), out, 0, 0);\n"
                               "  seen = tex2D<float4>(in, 1, 0).x * v.z; }", "-x cuda");
    cl_kernel kernel = kernel_of(program, "k");
    cl_mem floats = picture(5, CL_FLOAT), integers = picture(0, CL_SIGNED_INT32), buffer = numbers(0);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    float v[4] = {0, 0, 7};
    cl_uchar on = 1;
    OK(clSetKernelArg(kernel, 0, sizeof floats, &floats));
    OK(clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
    OK(clSetKernelArg(kernel, 2, sizeof integers, &integers));
    OK(clSetKernelArg(kernel, 3, 12, v));
    OK(clSetKernelArg(kernel, 4, 1, &on));
    REFUSED(clSetKernelArg(kernel, 0, sizeof integers, &integers), CL_INVALID_MEM_OBJECT, "those of `read_imagef`");
    REFUSED(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT, "cannot set `in` of the kernel `k`");
    REFUSED(clSetKernelArg(kernel, 2, sizeof floats, &floats), CL_INVALID_MEM_OBJECT, "those of `read_imagei`");
    cl_mem shorts = picture(0, CL_SIGNED_INT16);
    REFUSED(clSetKernelArg(kernel, 2, sizeof shorts, &shorts), CL_INVALID_MEM_OBJECT, "pixels to be `int4`");
    REFUSED(clSetKernelArg(kernel, 3, 8, v), CL_INVALID_ARG_SIZE, "size is 12");
    REFUSED(clSetKernelArg(kernel, 4, 4, v), CL_INVALID_ARG_SIZE, "`on`");
    OK(launch_on(queue, kernel, 1));
    EQUAL(get(program, "seen"), 42);
}

static void a_kernel_cannot_take_the_buffer_of_a_symbol_that_it_names(void) {
    cl_program program = built("__device__ int large[50000];\n"
                               "kernel void both(global int *p) { large[0] = 1; *p = 2; large[1] = large[0]; }\n"
                               "kernel void only(global int *p) { *p = 42; }", "");
    cl_mem whole;
    OK(symbols_get_memory(queue, program, "large", &whole, NULL, NULL));
    cl_buffer_region start = {0, 64};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, NULL);
    cl_kernel kernel = kernel_of(program, "both");
    REFUSED(clSetKernelArg(kernel, 0, sizeof whole, &whole), CL_INVALID_ARG_VALUE, "uses by name");
    REFUSED(clSetKernelArg(kernel, 0, sizeof part, &part), CL_INVALID_ARG_VALUE, "uses by name");
    run(program, "both", numbers(0));
    run(program, "only", whole);
    EQUAL(get(program, "large[0]"), 42);
}

MAIN(CASE(large_private_arrays_run_or_are_refused), CASE(a_cuda_block_has_at_most_1024_threads_or_its_bound),
     CASE(too_much_local_memory_is_refused), CASE(a_kernel_with_a_long_name_runs), CASE(an_argument_must_suit_its_parameter),
     CASE(a_kernel_cannot_take_the_buffer_of_a_symbol_that_it_names))
