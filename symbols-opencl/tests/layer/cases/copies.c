/* Copies to and from symbols, and their descriptions. */
#include "harness.h"

static const char *STATE =
    "typedef struct { char tag; float4 colour; int at[3][2]; union { int whole; short halves[2]; }; } State;\n"
    "__device__ State state = { 'a', (float4)(1, 2, 3, 4), { { 1, 2 }, { 3, 4 } } };\n"
    "__constant__ int scale = 3;\n"
    "__constant int table[] = { 1 };\n"
    "int next(void) { static int calls = 10; return ++calls; }\n"
    "kernel void k(void) { state.at[2][1] = scale * state.whole + next(); }\n";

static void a_part_is_named_by_members_and_indices(void) {
    cl_program program = built(STATE, "");
    EQUAL(get(program, "state.at[1][0]"), 3);
    set(program, "state.whole", 7);
    set(program, "scale", 100);
    run(program, "k", NULL);
    EQUAL(get(program, "state.at[2][1]"), 711);
    EQUAL(get(program, "next::calls"), 11);
    EQUAL(get(program, "calls"), 11);
    float lane;
    OK(symbols_memcpy_from_symbol(queue, program, &lane, "state.colour.z", sizeof lane, 0));
    EQUAL(lane, 3);
    int pair[2];
    OK(symbols_memcpy_from_symbol(queue, program, pair, "state.at", sizeof pair, sizeof(int)));
    EQUAL(10 * pair[0] + pair[1], 23);
}

static void each_mistake_has_its_code_and_its_words(void) {
    cl_program program = built(STATE, "");
    int value = 9;
#define WRITE(queue, program, name, size, offset, from, count, after) \
    clEnqueueWriteGlobalVariableINTEL(queue, program, name, CL_TRUE, size, offset, from, count, after, NULL)
    REFUSED(WRITE(NULL, program, "scale", 4, 0, &value, 0, NULL), CL_INVALID_COMMAND_QUEUE, "queue");
    REFUSED(WRITE(queue, NULL, "scale", 4, 0, &value, 0, NULL), CL_INVALID_PROGRAM, "program");
    REFUSED(WRITE(queue, from_source(STATE), "scale", 4, 0, &value, 0, NULL), CL_INVALID_PROGRAM_EXECUTABLE, "built");
    REFUSED(WRITE(queue, program, NULL, 4, 0, &value, 0, NULL), CL_INVALID_VALUE, "name is null");
    REFUSED(WRITE(queue, program, "scale", 4, 0, NULL, 0, NULL), CL_INVALID_VALUE, "memory is null");
    REFUSED(WRITE(queue, program, "scale", 4, 1, &value, 0, NULL), CL_INVALID_VALUE, "do not fit `scale`");
    REFUSED(WRITE(queue, program, "scale", 4, (size_t)-2, &value, 0, NULL), CL_INVALID_VALUE, "do not fit");
    REFUSED(WRITE(queue, program, "state.tag", 4, 0, &value, 0, NULL), CL_INVALID_VALUE, "`char` has the size 1");
    REFUSED(WRITE(queue, program, "scale", 4, 0, &value, 1, NULL), CL_INVALID_EVENT_WAIT_LIST, "events");
    REFUSED(WRITE(queue, program, "scael", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "did you mean `scale`?");
    REFUSED(WRITE(queue, program, "table", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "declare it `__constant__`");
    REFUSED(WRITE(queue, program, "state.color", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "did you mean `colour`?");
    REFUSED(WRITE(queue, program, "state.at[3]", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "no element 3");
    REFUSED(WRITE(queue, program, "state.at[1", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "is not a name");
    REFUSED(WRITE(queue, program, "", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "no symbol");
    cl_program plain = built("kernel void k(global int *out) { *out = 1; }", "");
    REFUSED(WRITE(queue, plain, "n", 4, 0, &value, 0, NULL), CL_INVALID_ARG_VALUE, "no symbol `n`");
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue foreign = clCreateCommandQueue(other, device, 0, NULL);
    REFUSED(WRITE(foreign, program, "scale", 4, 0, &value, 0, NULL), CL_INVALID_CONTEXT, "different contexts");
    EQUAL(get(program, "scale"), 3);
}

static cl_command_type type_of(cl_event event) {
    cl_command_type type;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    return type;
}

static void copies_wait_for_events_and_give_them(void) {
    need_real_queues();
    cl_program program = built("__device__ int n = 1; kernel void twice(void) { n *= 2; }", "");
    cl_command_queue unordered = new_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernel = kernel_of(program, "twice");
    cl_event gate = clCreateUserEvent(context, NULL), written, doubled, nothing, read;
    int from = 21, to = 0;
    size_t one = 1;
    OK(clEnqueueWriteGlobalVariableINTEL(unordered, program, "n", CL_FALSE, 4, 0, &from, 1, &gate, &written));
    OK(clEnqueueNDRangeKernel(unordered, kernel, 1, NULL, &one, NULL, 1, &written, &doubled));
    OK(clEnqueueReadGlobalVariableINTEL(unordered, program, "n", CL_FALSE, 0, 4, &to, 1, &doubled, &nothing));
    OK(clEnqueueReadGlobalVariableINTEL(unordered, program, "n", CL_FALSE, 4, 0, &to, 1, &nothing, &read));
    EQUAL(get(program, "n"), 1);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &read));
    EQUAL(to, 42);
    OK(clRetainEvent(read));
    OK(clReleaseEvent(read));
    EQUAL(type_of(written), CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL);
    EQUAL(type_of(read), CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL);
    EQUAL(type_of(nothing), CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL);
    EQUAL(type_of(doubled), CL_COMMAND_NDRANGE_KERNEL);
}

static void symbols_are_listed_with_their_layouts(void) {
    cl_program program = built(STATE, "");
    const symbols_info *symbols;
    size_t count;
    OK(symbols_list(program, NULL, &symbols, &count));
    EQUAL(count, 3);
    SAME_TEXT(symbols[0].name, "scale");
    EQUAL(symbols[0].is_constant, CL_TRUE);
    EQUAL(symbols[0].type->kind, SYMBOLS_SIGNED);
    const symbols_type *state = symbols[1].type;
    SAME_TEXT(state->name, "State");
    EQUAL(state->kind, SYMBOLS_STRUCT);
    EQUAL(state->size, 64);
    EQUAL(state->count, 4);
    EQUAL(state->members[1].offset, 16);
    EQUAL(state->members[1].type->kind, SYMBOLS_VECTOR);
    EQUAL(state->members[1].type->element->kind, SYMBOLS_FLOAT);
    SAME_TEXT(state->members[2].type->name, "int[3][2]");
    EQUAL(state->members[2].type->element->count, 2);
    EQUAL(state->members[3].type->kind, SYMBOLS_UNION);
    symbols_info part;
    OK(symbols_find(program, device, "state.halves[1]", &part));
    SAME_TEXT(part.name, "state");
    EQUAL(part.offset, 58);
    EQUAL(part.type->size, 2);
    OK(symbols_list(built("kernel void k(global int *out) { *out = 1; }", ""), device, &symbols, &count));
    EQUAL(count, 0);
}

static void a_symbols_memory_takes_copies_on_the_device(void) {
    cl_program program = built("__device__ int before = 1, large[100000], after = 2; __device__ int small[4];", "");
    const char *names[] = {"large[99996]", "small[3]"};
    for (int index = 0; index < 2; index++) {
        cl_mem buffer;
        size_t offset, size;
        OK(symbols_get_memory(queue, program, names[index], &buffer, &offset, &size));
        OK(clEnqueueCopyBuffer(queue, numbers(40), buffer, 8, offset, size, 0, NULL, NULL));
        EQUAL(get(program, names[index]), 42);
    }
    EQUAL(get(program, "large[99997]"), 0);
    EQUAL(10 * get(program, "before") + get(program, "after"), 12);
}

/* The kernel has a second form, which takes the table among its arguments. */
static cl_program filter(cl_kernel *kernel, cl_mem *out) {
    if (platform_is("rusticl")) skip("the driver crashes on an array among the arguments");
    need_real_queues();
    setenv("SYMBOLS_COPY_CONSTANTS", "1", 1);
    cl_program program = built("__constant__ int taps[4] = { 1, 2, 3, 4 };\n"
                               "kernel void k(global int *out, int at) { out[at] = taps[0] + 10 * taps[3]; }", "");
    *kernel = kernel_of(program, "k");
    *out = numbers(0);
    OK(clSetKernelArg(*kernel, 0, sizeof *out, out));
    return program;
}

static void filter_into(cl_command_queue on, cl_kernel kernel, int at) {
    OK(clSetKernelArg(kernel, 1, sizeof at, &at));
    OK(launch_on(on, kernel, 1));
}

static void a_copied_table_follows_every_kind_of_write(void) {
    cl_kernel kernel;
    cl_mem out, memory, source = numbers(7);
    cl_program program = filter(&kernel, &out);
    filter_into(queue, kernel, 0);
    set(program, "taps[3]", 5);
    filter_into(queue, kernel, 1);
    /* The write's data is not there until the read before it has run. NVIDIA's driver takes it at once all the same. */
    int staged = -1;
    OK(clEnqueueReadBuffer(queue, source, CL_FALSE, 0, sizeof staged, &staged, 0, NULL, NULL));
    OK(clEnqueueWriteGlobalVariableINTEL(queue, program, "taps", CL_FALSE, sizeof staged, 0, &staged, 0, NULL, NULL));
    filter_into(queue, kernel, 2);
    OK(clFinish(queue));
    filter_into(queue, kernel, 3);
    size_t offset;
    OK(symbols_get_memory(queue, program, "taps[3]", &memory, &offset, NULL));
    OK(clEnqueueCopyBuffer(queue, source, memory, 4, offset, 4, 0, NULL, NULL));
    filter_into(queue, kernel, 4);
    int first = platform_is("NVIDIA") ? get(program, "taps[0]") : 7;
    const int expected[] = {41, 51, 50 + first, 50 + first, 80 + first};
    for (int at = 0; at < 5; at++) EQUAL(element(out, at), expected[at]);
}

static void a_held_launch_sees_a_write_that_passes_it(void) {
    cl_kernel kernel;
    cl_mem out;
    cl_program program = filter(&kernel, &out);
    cl_command_queue held = new_queue(device, 0);
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(clEnqueueMarkerWithWaitList(held, 1, &gate, NULL));
    filter_into(held, kernel, 0);
    set(program, "taps[0]", 9);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(held));
    EQUAL(element(out, 0), 49);
}

MAIN(CASE(a_part_is_named_by_members_and_indices), CASE(each_mistake_has_its_code_and_its_words),
     CASE(copies_wait_for_events_and_give_them), CASE(symbols_are_listed_with_their_layouts),
     CASE(a_symbols_memory_takes_copies_on_the_device), CASE(a_copied_table_follows_every_kind_of_write),
     CASE(a_held_launch_sees_a_write_that_passes_it))
