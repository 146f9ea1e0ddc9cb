/* Separate compilation, and binaries. */
#include "harness.h"

#include <unistd.h>

static void need_linker(void) {
    if (platform_is("rusticl")) skip("the driver's own compilation and linking are not complete");
}

static cl_program compiled(const char *source, const char *options, const char *header) {
    cl_program program = from_source(source), text = header ? from_source(header) : NULL;
    const char *name = "own.h";
    OK(clCompileProgram(program, 0, NULL, options, !!header, header ? &text : NULL, header ? &name : NULL, NULL, NULL));
    return program;
}

static cl_program linked(cl_program first, cl_program second, const char *options, cl_int *status) {
    cl_program inputs[] = {first, second};
    return clLinkProgram(context, 0, NULL, options, second ? 2 : 1, inputs, NULL, NULL, status);
}

static cl_program from_binary(const unsigned char *binary, size_t size, cl_int *status) {
    cl_int own;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, &own, status);
    EQUAL(own, *status);
    return program;
}

static cl_program through_binary(cl_program program) {
    size_t size;
    cl_int status;
    unsigned char *binary = binary_of(program, &size);
    cl_program loaded = from_binary(binary, size, &status);
    OK(status);
    return loaded;
}

static cl_program_binary_type kind_of(cl_program program) {
    cl_program_binary_type kind;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof kind, &kind, NULL));
    return kind;
}

static void each_unit_has_its_own_options_and_headers(void) {
    need_linker();
    cl_program plain = compiled("#include \"own.h\"\nint step(void) { return N * SCALE; }", "-DN=4", "#define SCALE 10");
    cl_program counter = compiled("#include \"own.h\"\n__device__ int total = N * SCALE;", "-DN=2", "#define SCALE 1");
    cl_program user = compiled("extern __device__ int total; int step(void); kernel void k(void) { total += step(); }",
                               "-cl-fast-relaxed-math", NULL);
    EQUAL(kind_of(counter), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_int status;
    cl_program helpers = linked(plain, NULL, "-create-library", &status);
    OK(status);
    cl_program library = linked(helpers, through_binary(counter), "-create-library", &status);
    OK(status);
    EQUAL(kind_of(library), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program program = linked(user, through_binary(library), NULL, &status);
    OK(status);
    EQUAL(kind_of(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    run(program, "k", NULL);
    EQUAL(get(program, "total"), 42);
}

static void pointers_with_no_address_space_cross_units(void) {
    need_untranslated_programs();
    need_linker();
    cl_program library = compiled("int sum(const int *p) { return p[0] + p[1]; }", "-x c", NULL);
    cl_program user = compiled("int sum(const int *p); kernel void k(global int *out) { *out = sum(out + 1); }", "", NULL);
    cl_int status;
    cl_program program = linked(user, library, "", &status);
    OK(status);
    cl_mem out = numbers(19);
    run(program, "k", out);
    EQUAL(element(out, 0), 41);
    cl_program plain = compiled("int sum(const int *p); int f(void) { int both[2] = { 1, 2 }; return sum(both); }", "", NULL);
    EQUAL(is_translated(plain), 0);
}

static void a_unit_keeps_the_headers_that_it_was_compiled_with(void) {
    char folder[] = "/tmp/symbols layer XXXXXX", path[64], options[64];
    EQUAL(mkdtemp(folder) != NULL, 1);
    snprintf(path, sizeof path, "%s/value.h", folder);
    snprintf(options, sizeof options, "-I \"%s\"", folder);
    FILE *header = fopen(path, "w");
    fputs("#define VALUE 42\n", header);
    fclose(header);
    cl_program unit = compiled("#include <value.h>\n__device__ int n = VALUE;", options, NULL);
    OK(unlink(path));
    OK(rmdir(folder));
    cl_int status;
    cl_program program = linked(unit, NULL, "", &status);
    OK(status);
    EQUAL(get(program, "n"), 42);
}

static void a_failed_compilation_or_link_has_a_log(void) {
    cl_program broken = from_source("__device__ int n;\nint f( {");
    EQUAL(clCompileProgram(broken, 0, NULL, "", 0, NULL, NULL, NULL, NULL), CL_COMPILE_PROGRAM_FAILURE);
    CONTAINS(build_text(broken, CL_PROGRAM_BUILD_LOG), "<source>:2:");
    cl_program one = compiled("__device__ int n = 1;", "", NULL), two = compiled("\n__device__ int n = 2;", "", NULL);
    cl_int status;
    cl_program program = linked(one, two, "", &status);
    EQUAL(status, CL_LINK_PROGRAM_FAILURE);
    CONTAINS(build_text(program, CL_PROGRAM_BUILD_LOG), "<source 2>:2:16: error: `n` is defined in both");
    linked(one, broken, "", &status);
    REFUSED(status, CL_INVALID_OPERATION, "input 2");
    linked(one, NULL, "-nonsense", &status);
    REFUSED(status, CL_INVALID_LINKER_OPTIONS, "-nonsense");
}

static const char *PORTABLE = "__device__ int n = 30, *p = &n; __constant__ int steps[] = { 2, 5 };\n"
                              "__global__ void k() { *p += steps[0]; }\n"
                              "template <int N> __global__ void times() { n += N * steps[1]; }";

/* This is the second process of the next case, which gives it the binary on its input. */
static void load(void) {
    static unsigned char binary[1 << 24];
    size_t size = fread(binary, 1, sizeof binary, stdin);
    cl_int status;
    cl_program program = from_binary(binary, size, &status);
    OK(status);
    EQUAL(kind_of(program), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    run(program, "k", NULL);
    run(program, "times<2>", NULL);
    EQUAL(get(program, "n"), 42);
}

static void a_binary_works_in_another_process(void) {
    if (getenv("IS_SECOND_PROCESS")) {
        load();
        return;
    }
    cl_program program = built(PORTABLE, "-x cuda");
    set(program, "n", -1);
    size_t size;
    unsigned char *binary = binary_of(program, &size);
    setenv("IS_SECOND_PROCESS", own_path, 1);
    if (driver_list) setenv("OCL_ICD_FILENAMES", driver_list, 1);
    FILE *second = popen("\"$IS_SECOND_PROCESS\" a_binary_works_in_another_process", "w");
    EQUAL(fwrite(binary, 1, size, second), size);
    OK(pclose(second));
}

static void a_damaged_binary_is_refused(void) {
    size_t size;
    unsigned char *binary = binary_of(built("__device__ int n; kernel void k(void) { n++; }", ""), &size);
    cl_int status;
    for (size_t at = 0; at < size; at += at < 64 || at > size - 64 ? 1 : size / 50) {
        binary[at] ^= 4;
        EQUAL(from_binary(binary, size, &status) == NULL, 1);
        REFUSED(status, CL_INVALID_BINARY, "damaged");
        binary[at] ^= 4;
        from_binary(binary, at + (at == 0), &status);
        REFUSED(status, CL_INVALID_BINARY, "damaged");
    }
    from_binary(binary, size, &status);
    OK(status);
}

MAIN(CASE(each_unit_has_its_own_options_and_headers), CASE(a_unit_keeps_the_headers_that_it_was_compiled_with),
     CASE(a_failed_compilation_or_link_has_a_log), CASE(a_binary_works_in_another_process),
     CASE(a_damaged_binary_is_refused), CASE(pointers_with_no_address_space_cross_units))
