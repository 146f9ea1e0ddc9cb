/* Pointers, images and samplers as symbols. */
#include "harness.h"

static cl_uint references(cl_mem object) {
    cl_uint count;
    OK(clGetMemObjectInfo(object, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

static void a_struct_remembers_buffers_pictures_and_samplers(void) {
    cl_program program = built(
        "__device__ struct { int gain; int *out; image2d_t picture; sampler_t sampler; } state = { 10 };\n"
        "int sample(int x) { return read_imagef(state.picture, state.sampler, (int2)(x, 0)).x; }\n"
        "kernel void k(void) { *state.out++ = state.gain * sample(9); }", "");
    cl_kernel kernel = kernel_of(program, "k");
    cl_mem out = numbers(0), first = picture(3, CL_FLOAT), second = picture(5, CL_FLOAT);
    cl_sampler clamp = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    OK(bind_memory(program, "state.out", out));
    REFUSED(launch_on(queue, kernel, 1), CL_INVALID_KERNEL_ARGS, "`state.picture`");
    OK(bind_memory(program, "state.picture", first));
    OK(symbols_bind(queue, program, "state.sampler", sizeof clamp, &clamp));
    OK(clReleaseMemObject(first));
    OK(clReleaseSampler(clamp));
    OK(launch_on(queue, kernel, 1));
    OK(bind_memory(program, "state.picture", second));
    set(program, "state.gain", 100);
    OK(launch_on(queue, kernel, 1));
    OK(symbols_bind(queue, program, "state.sampler", sizeof clamp, NULL));
    EQUAL(element(out, 0), 40);
    EQUAL(element(out, 1), 600);
    REFUSED(launch_on(queue, kernel, 1), CL_INVALID_KERNEL_ARGS, "`state.sampler`");
}

static void an_object_must_suit_its_symbol(void) {
    cl_program program = built("__device__ image2d_t flat; __device__ image3d_t deep; __device__ int n, *p;\n"
                               "__device__ sampler_t sampler;\n"
                               "kernel void k(void) { n = read_imagef(flat, (int2)(0)).x; }", "");
    cl_mem image = picture(1, CL_FLOAT), buffer = numbers(0);
    REFUSED(bind_memory(program, "flat", buffer), CL_INVALID_MEM_OBJECT, "cannot bind `flat`");
    REFUSED(bind_memory(program, "deep", image), CL_INVALID_MEM_OBJECT, "dimensions");
    REFUSED(bind_memory(program, "flat", picture(1, CL_SIGNED_INT32)), CL_INVALID_MEM_OBJECT, "read_imagei");
    REFUSED(bind_memory(program, "p", image), CL_INVALID_MEM_OBJECT, "takes a buffer");
    REFUSED(bind_memory(program, "n", buffer), CL_INVALID_OPERATION, "`n` has the type `int`");
    REFUSED(bind_memory(program, "sampler", image), CL_INVALID_SAMPLER, "takes a sampler");
    REFUSED(symbols_bind(queue, program, "p", 4, &buffer), CL_INVALID_ARG_SIZE, "size is 4");
    REFUSED(symbols_memcpy_to_symbol(queue, program, "flat", &image, 8, 0), CL_INVALID_OPERATION, "symbols_bind");
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    REFUSED(bind_memory(program, "p", clCreateBuffer(other, 0, 4, NULL, NULL)), CL_INVALID_CONTEXT, "another context");
}

static void a_pointer_can_be_bound_to_any_number_of_buffers_in_turn(void) {
    cl_program program = built("__device__ int *p, sum; kernel void add(void) { sum += p ? p[1] : 1000; }", "");
    cl_mem buffers[30];
    for (int index = 0; index < 30; index++) {
        buffers[index] = numbers(index);
        OK(bind_memory(program, "p", buffers[index]));
        run(program, "add", NULL);
    }
    OK(bind_memory(program, "p", NULL));
    run(program, "add", NULL);
    EQUAL(get(program, "sum"), 1465);
    EQUAL(references(buffers[0]), 1);
}

static void a_buffer_stays_while_a_kernels_copy_of_the_pointer_does(void) {
    cl_program program = built("__device__ int *p, *kept, seen;\n"
                               "kernel void keep(void) { kept = p + 2; }\n"
                               "kernel void look(void) { seen = 100 * *kept + *p; }", "");
    cl_mem first = numbers(5);
    OK(bind_memory(program, "p", first));
    OK(clReleaseMemObject(first));
    run(program, "keep", NULL);
    for (int index = 0; index < 12; index++) OK(bind_memory(program, "p", numbers(index)));
    run(program, "look", NULL);
    EQUAL(get(program, "seen"), 711);
}

static void running_out_of_regions_is_an_error_that_changes_nothing(void) {
    cl_program program = built("__device__ int *all[9], sum;\n"
                               "kernel void add(void) { for (int i = 0; i < 9; i++) if (all[i]) sum += *all[i]; }", "");
    char name[16];
    for (int index = 0; index < 8; index++) {
        snprintf(name, sizeof name, "all[%d]", index);
        OK(bind_memory(program, name, numbers(1)));
    }
    cl_mem ninth = numbers(100);
    REFUSED(bind_memory(program, "all[8]", ninth), CL_OUT_OF_RESOURCES, "8 buffers");
    run(program, "add", NULL);
    EQUAL(get(program, "sum"), 8);
    OK(bind_memory(program, "all[0]", ninth));
    OK(bind_memory(program, "all[8]", ninth));
    run(program, "add", NULL);
    EQUAL(get(program, "sum"), 215);
}

static void a_kernel_can_remember_its_argument(void) {
    cl_program program = built("__device__ int *last, large[50000] = { 7 }, *into = large, sum;\n"
                               "kernel void remember(global int *buffer) { last = buffer + 1; }\n"
                               "kernel void add(void) { sum += *last + *into; }", "");
    for (int index = 0; index < 20; index++) {
        cl_mem buffer = numbers(index);
        run(program, "remember", buffer);
        OK(clReleaseMemObject(buffer));
        run(program, "add", NULL);
    }
    EQUAL(get(program, "sum"), 350);
}

static void a_pointer_in_a_buffer_keeps_its_region(void) {
    cl_program program = built("__device__ int *p, seen;\n"
                               "kernel void put(int **slot) { *slot = p; }\n"
                               "kernel void look(int **slot) { seen = **slot; }", "");
    cl_mem slot = numbers(0);
    OK(bind_memory(program, "p", numbers(42)));
    run(program, "put", slot);
    for (int index = 0; index < 12; index++) {
        cl_mem other = numbers(index);
        OK(bind_memory(program, "p", other));
        OK(clReleaseMemObject(other));
    }
    run(program, "look", slot);
    EQUAL(get(program, "seen"), 42);
}

static void a_new_pointer_cannot_overtake_a_launch_that_could_not_follow_it(void) {
    need_real_queues();
    cl_program program = built("__device__ int *p, seen;\n"
                               "kernel void keep(global int *buffer) { p = buffer; }\n"
                               "kernel void look(void) { seen += p ? *p : 2; }", "");
    cl_kernel keep = kernel_of(program, "keep"), look = kernel_of(program, "look");
    cl_mem buffer = numbers(40);
    cl_command_queue other = new_queue(device, 0);
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(clSetKernelArg(keep, 0, sizeof buffer, &buffer));
    OK(clEnqueueTask(queue, look, 1, &gate, NULL));
    REFUSED(launch_on(other, keep, 1), CL_INVALID_OPERATION, "set the event first");
    OK(launch_on(queue, keep, 1));
    OK(launch_on(queue, look, 1));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(get(program, "seen"), 42);
}

static void a_cuda_texture_is_bound_by_name(void) {
    cl_program program = built("texture<int> list; __device__ int seen;\n"
                               "__global__ void k() { seen = tex1Dfetch(list, 15) + tex1Dfetch(list, 16); }", "-x cuda");
    OK(bind_memory(program, "list", numbers(27)));
    run(program, "k", NULL);
    EQUAL(get(program, "seen"), 42);
}

static void shared_virtual_memory_keeps_its_addresses(void) {
    cl_device_svm_capabilities svm = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
    if (!(svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) skip("the device has no fine-grained shared memory");
    struct Node { struct Node *next; int value; } *nodes;
    nodes = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof *nodes, 0);
    nodes[0].next = &nodes[1];
    nodes[1].value = 42;
    cl_program program = built("struct Node { global struct Node *next; int value; }; __device__ int seen;\n"
                               "kernel void k(global struct Node *n) { seen = n->next->value; n->next->next = n; }", "");
    cl_kernel kernel = kernel_of(program, "k");
    OK(clSetKernelArgSVMPointer(kernel, 0, nodes));
    OK(launch_on(queue, kernel, 1));
    EQUAL(get(program, "seen"), 42);
    EQUAL(nodes[1].next == nodes, 1);

    program = built("struct Node { global struct Node *next; int value; }; __device__ int n, *p = &n;\n"
                    "kernel void k(global struct Node *node) { *p = 1; node->next->next = node; }", "");
    kernel = kernel_of(program, "k");
    OK(clSetKernelArgSVMPointer(kernel, 0, nodes));
    REFUSED(launch_on(queue, kernel, 1), CL_INVALID_KERNEL_ARGS, "`node` is shared memory");
}

MAIN(CASE(a_struct_remembers_buffers_pictures_and_samplers), CASE(an_object_must_suit_its_symbol),
     CASE(a_pointer_can_be_bound_to_any_number_of_buffers_in_turn),
     CASE(a_buffer_stays_while_a_kernels_copy_of_the_pointer_does),
     CASE(running_out_of_regions_is_an_error_that_changes_nothing), CASE(a_kernel_can_remember_its_argument),
     CASE(a_pointer_in_a_buffer_keeps_its_region), CASE(a_cuda_texture_is_bound_by_name),
     CASE(a_new_pointer_cannot_overtake_a_launch_that_could_not_follow_it),
     CASE(shared_virtual_memory_keeps_its_addresses))
