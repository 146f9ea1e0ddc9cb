/* What builds, and who builds it. */
#include "harness.h"

/* What the kernel `k` of this source leaves in its buffer. */
static int result(const char *source, const char *options, int is_ours) {
    cl_program program = built(source, options);
    cl_mem out = numbers(0);
    run(program, "k", out);
    if (is_translated(program) != is_ours) FAIL("this source went the wrong way: %s", source);
    return element(out, 0);
}

static int has_version_3(void) {
    size_t size;
    return clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, 0, NULL, &size) == CL_SUCCESS && !platform_is("Oclgrind");
}

static void a_program_that_needs_nothing_is_the_drivers(void) {
    need_untranslated_programs();
    const char *source = "#ifndef GUARD\n#define GUARD\n#ifdef cl_khr_byte_addressable_store\n"
                         "__constant int table[] = { 4, 2 }; /* __device__ */\n#endif\n#endif\n"
                         "int first(const int *p) { return *p; }\n"
                         "kernel void k(global int *out) { int n = table[1]; *out = 10 * table[0] + first(&n); }";
    EQUAL(result(source, "", 0), 42);
    setenv("SYMBOLS_FORCE_TRANSLATION", "1", 1);
    EQUAL(result(source, "", 1), 42);
}

static void all_that_a_rust_programs_source_can_have_builds(void) {
    EQUAL(result("global int n = 41; kernel void k(global int *out) { *out = ++n; }", "", 1), 42);
    EQUAL(result("const int t[] = { 40, 2 }; int at(const int *p) { return *p; }\n"
                 "kernel void k(int *out) { *out = at(t) + at(t + 1); }", "", 1), 42);
    EQUAL(result("#include <string.h>\nkernel void k(global int *out) { *out = strlen(\"four\"); }", "", 1), 4);
    EQUAL(result("__constant int big[1 << 22] = { [4000000] = 42 };\n"
                 "kernel void k(global int *out) { *out = big[4000000 + *out]; }", "", 1), 42);
    EQUAL(result("static long long wide = 1LL << 40; __kernel void k(int *out) { *out = sizeof wide + (wide >> 39); }",
                 "-x c", 1), 10);
    EQUAL(result("__device__ int n = CHAR_BIT * CLK_FILTER_LINEAR / CLK_FILTER_LINEAR;\n"
                 "kernel void inner(global int *out) { *out = n; } kernel void k(global int *out) { inner(out); }", "", 1), 8);
}

/* The layer first assumes that a name such as this is no macro of the driver's. */
static void a_wrong_assumption_about_a_macro_is_put_right(void) {
    if (!platform_is("Portable")) skip("only PoCL is known to define such a name");
    EQUAL(result("#ifdef POCL_DEVICE_ADDRESS_BITS\nglobal int n = 42;\n#else\n__constant int n = 1;\n#endif\n"
                 "kernel void k(global int *out) { *out = n; }", "", 1), 42);
}

static void a_kernel_template_is_built_by_name(void) {
    cl_program program = built("__device__ int total;\n"
                               "namespace sums { __global__ void one() { total += 1; } }\n"
                               "__global__ void fill(int *) {} __global__ void fill(float *) {}\n"
                               "template <class T, int N> __global__ void add(T *from) { total += N * from[STEP]; }",
                               "-x cuda -DSTEP=2");
    run(program, "add<int, 10>", numbers(2));
    run(program, "add<int,1>", numbers(-1));
    run(program, "sums::one", NULL);
    EQUAL(get(program, "total"), 42);
    cl_int status;
    clCreateKernel(program, "add<nothing, 1>", &status);
    REFUSED(status, CL_INVALID_KERNEL_NAME, "nothing");
    clCreateKernel(program, "sums::ome", &status);
    REFUSED(status, CL_INVALID_KERNEL_NAME, "did you mean `sums::one`?");
    clCreateKernel(program, "fill", &status);
    REFUSED(status, CL_INVALID_KERNEL_NAME, "did you mean `fill(int*)` or `fill(float*)`?");
}

static void an_instantiations_warnings_join_the_log(void) {
    if (platform_is("rusticl")) skip("the driver keeps no log of a build that succeeds");
    cl_program program = built("__device__ int n;\ntemplate <int N> __global__ void careless() { n = n / 0 + N; }", "-x cuda");
    SAME_TEXT(build_text(program, CL_PROGRAM_BUILD_LOG), "");
    kernel_of(program, "careless<1>");
    CONTAINS(build_text(program, CL_PROGRAM_BUILD_LOG), "<source>:2:");
    size_t length = strlen(build_text(program, CL_PROGRAM_BUILD_LOG));
    kernel_of(program, "careless<2>");
    EQUAL(strlen(build_text(program, CL_PROGRAM_BUILD_LOG)), length);
}

static void the_device_reports_program_scope_variables(void) {
    size_t most;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof most, &most, NULL));
    EQUAL(most >= 1 << 26, 1);
    CONTAINS(device_text(CL_DEVICE_EXTENSIONS), " cl_intel_global_variable_access");
    CONTAINS(device_text(CL_DRIVER_VERSION), "(symbols ");
    EQUAL(clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueReadGlobalVariableINTEL") != NULL, 1);
    EQUAL(clGetExtensionFunctionAddressForPlatform(platform, "symbols_bind") != NULL, 1);
    if (!has_version_3()) return;
    cl_name_version features[64];
    size_t size, found = 0;
    OK(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features, &size));
    for (size_t index = 0; index < size / sizeof *features; index++)
        found += !strcmp(features[index].name, "__opencl_c_program_scope_global_variables");
    EQUAL(found, 1);
    EQUAL(result("kernel void k(global int *out) {\n#ifdef __opencl_c_program_scope_global_variables\n"
                 "*out = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE >> 20;\n#endif\n}", "-cl-std=CL3.0", 1), most >> 20);
    cl_program program = built("int n; long wide[3];\nkernel void add(void) { n += 20; } kernel void more(void) { n += 22; }",
                               "-cl-std=CL3.0");
    run(program, "add", NULL);
    run(program, "more", NULL);
    EQUAL(get(program, "n"), 42);
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size, NULL));
    EQUAL(size, 28);
}

static void the_log_has_the_sources_own_lines(void) {
    cl_program program = from_source("\xEF\xBB\xBF__device__ int n;\r\n\r\nkernel void k(void) {\r\n  n = Missing;\r\n}\r\n");
    EQUAL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    const char *log = build_text(program, CL_PROGRAM_BUILD_LOG);
    CONTAINS(log, "<source>:4:7: error:");
    CONTAINS(log, "n = Missing;");
    EQUAL(strstr(log, "__sym") || strstr(log, "crate"), 0);
    cl_build_status status;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
    EQUAL(status, CL_BUILD_ERROR);
    clCreateKernel(program, "k", &status);
    EQUAL(status, CL_INVALID_PROGRAM_EXECUTABLE);
    OK(clBuildProgram(program, 0, NULL, "-DMissing=42", NULL, NULL));
    run(program, "k", NULL);
    EQUAL(get(program, "n"), 42);
    REFUSED(clBuildProgram(program, 0, NULL, "-symbols-frieze", NULL, NULL), CL_INVALID_BUILD_OPTIONS, "-symbols-frieze");
    program = from_source("extern __device__ int n; kernel void k(void) { n++; }");
    REFUSED(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE, "no source of the program defines it");
    program = from_source("__device__ int n;\nkernel void k(void) { n = ; }");
    REFUSED(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE, "<source>:2:");
}

static void a_rebuild_starts_afresh_and_can_change_who_builds(void) {
    need_untranslated_programs();
    cl_program program = built("#ifdef OURS\n__device__ int n = OURS;\n#endif\nkernel void k(global int *out) { *out = 1; }",
                               "-DOURS=1");
    set(program, "n", 9);
    cl_kernel kernel = kernel_of(program, "k");
    REFUSED(clBuildProgram(program, 0, NULL, "-DOURS=2", NULL, NULL), CL_INVALID_OPERATION, "has kernels");
    OK(clReleaseKernel(kernel));
    OK(clBuildProgram(program, 0, NULL, "-DOURS=2", NULL, NULL));
    EQUAL(get(program, "n"), 2);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    EQUAL(is_translated(program), 0);
    OK(clBuildProgram(program, 0, NULL, "-DOURS=3", NULL, NULL));
    EQUAL(get(program, "n"), 3);
}

static void a_failed_assertion_fails_the_next_wait(void) {
    cl_program program = built("#include <assert.h>\n__device__ int limit = 3, passed;\n"
                               "kernel void k(void) {\n  assert(get_global_id(0) < limit);\n  atomic_inc(&passed); }", "");
    cl_kernel kernel = kernel_of(program, "k");
    for (int round = 0; round < 200; round++) OK(launch_on(queue, kernel, 3));
    OK(clFinish(queue));
    OK(launch_on(queue, kernel, 4));
    REFUSED(clFinish(queue), CL_OUT_OF_RESOURCES, "<source>:4: assertion failed: get_global_id(0) < limit, in the kernel `k`");
    OK(clFinish(queue));

    cl_event event;
    size_t items = 5;
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
    REFUSED(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "assertion failed");

    int value;
    cl_int status;
    cl_mem buffer = numbers(0);
    OK(launch_on(queue, kernel, 4));
    OK(launch_on(queue, kernel, 4));
    REFUSED(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL), CL_OUT_OF_RESOURCES, "1 more");
    OK(launch_on(queue, kernel, 4));
    EQUAL(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &status) == NULL, 1);
    REFUSED(status, CL_OUT_OF_RESOURCES, "assertion failed");
    OK(launch_on(queue, kernel, 4));
    REFUSED(symbols_memcpy_from_symbol(queue, program, &value, "passed", 4, 0), CL_OUT_OF_RESOURCES, "assertion failed");
    set(program, "passed", 0);
    OK(launch_on(queue, kernel, 2));
    EQUAL(get(program, "passed"), 2);
}

MAIN(CASE(a_failed_assertion_fails_the_next_wait),
     CASE(a_program_that_needs_nothing_is_the_drivers), CASE(all_that_a_rust_programs_source_can_have_builds),
     CASE(a_wrong_assumption_about_a_macro_is_put_right), CASE(a_kernel_template_is_built_by_name),
     CASE(an_instantiations_warnings_join_the_log),
     CASE(the_device_reports_program_scope_variables), CASE(the_log_has_the_sources_own_lines),
     CASE(a_rebuild_starts_afresh_and_can_change_who_builds))
