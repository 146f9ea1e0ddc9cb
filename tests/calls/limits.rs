//! Launches that a driver would crash on, misread or refuse, if they were passed on as they are.

use support::*;
use symbols_runtime::ErrorKind::{DeviceLimit, InvalidArgument};
use symbols_runtime::{DeviceType, Grid, Normalized, SamplerOptions};

#[test]
fn large_private_arrays_run_or_are_refused() {
    let rt = runtime();
    skip_on(&rt, Quirk::INTERPRETS);
    let source = "
        int pick(int t, int at) {
            int stack[4096];
            for (int i = 0; i < 4096; i++) stack[i] = i + t;
            return stack[at] - t;
        }
        kernel void k(global int *out) {
            int t = get_global_id(0), at = (t * 37 + out[1]) & 4095;
            atomic_add(out, pick(t, at) == at);
        }";
    let program = rt.build(source).unwrap();
    let run = |grid: Grid| {
        let out = rt.zeros::<i32>(2).unwrap();
        try_launch(&program, "k", grid, &out).map(|()| rt.download(&out).unwrap()[0])
    };
    assert_eq!(run(Grid::new(8192)).unwrap(), 8192);
    let most_items = program.kernel("k").unwrap().limits().most_group_items;
    assert_eq!(
        run(Grid::groups(2, most_items)).unwrap() as usize,
        2 * most_items
    );
    if Quirk::STACKS_PRIVATE_ARRAYS.affects(&rt) && most_items < 1024 {
        assert_error(
            run(Grid::groups(2, 1024)),
            DeviceLimit,
            &["16384 bytes of private arrays"],
        );
    }
}

#[test]
fn each_call_counts_towards_the_stack_unless_its_arrays_vanish() {
    let rt = runtime();
    if !Quirk::STACKS_PRIVATE_ARRAYS.affects(&rt) {
        skip("the driver has no such limit");
    }
    let source = r#"
        struct Big { int v[1000]; };
        struct Small { int v[8]; __device__ int &operator[](int i) { return v[i]; } };
        __device__ int own(int t) { int v[1000]; for (int i = 0; i < 1000; i++) v[i] = i; return v[t]; }
        __device__ int take(Big b, int t) { b.v[t]++; return b.v[0]; }
        __device__ Big make(int t) { Big b; b.v[t] = t; return b; }
        __device__ int looped(int t) { Small s; for (int i = 0; i < 8; i++) s[i] = t; return s[3]; }
        __device__ int split(int t) {
            Small s;
            #pragma unroll
            for (int i = 0; i < 8; i++) s[i] = t;
            return s[3];
        }
        #define FOUR(x) x + x + x + x
        #define MANY(x) FOUR(FOUR(FOUR(FOUR(x))))
        __global__ void calls(int *out) { *out = own(*out) + own(out[1]); }
        __global__ void parameter(int *out) { Big b = {}; *out = take(b, *out); }
        __global__ void result(int *out) { *out = make(*out).v[out[1]]; }
        __global__ void constant(int *out) { const Big b = make(*out); *out = b.v[out[1]]; }
        __global__ void loops(int *out) { *out = MANY(looped(*out)); }
        __global__ void vanishes(int *out) { *out = MANY(split(1)); }"#;
    let program = rt.program(source).options("-x cuda").build().unwrap();
    let out = rt.zeros::<i32>(2).unwrap();
    for name in ["calls", "parameter", "result", "constant", "loops"] {
        // The usual stack of 8 MiB has room for 7,168 bytes in each of these threads.
        let launched = try_launch(&program, name, Grid::groups(1, 1024), &out);
        assert_error(launched, DeviceLimit, &["bytes of private arrays"]);
    }
    launch(&program, "vanishes", Grid::groups(1, 1024), &out);
    assert_eq!(rt.download(&out).unwrap()[0], 256);
}

#[test]
fn a_kernel_with_a_long_name_runs() {
    let rt = runtime();
    let source = "namespace tomography { namespace gpu {
        struct AlongX { static const int v = 1; };
        struct Linear { static const int v = 2; };
        template <class A, class B, class C, class D> __global__ void project(int *out) { *out = A::v + B::v + C::v + D::v; }
    } }";
    let (x, linear) = ("tomography::gpu::AlongX", "tomography::gpu::Linear");
    let instance = format!("tomography::gpu::project<{x}, {linear}, {linear}, {x}>");
    let out = rt.zeros::<i32>(2).unwrap();
    launch(
        &rt.program(source).options("-x cuda").build().unwrap(),
        &instance,
        1,
        &out,
    );

    let name = "long".repeat(80);
    let program = rt
        .build(&format!(
            "kernel void {name}(global int *out) {{ *out = sizeof __func__; }}"
        ))
        .unwrap();
    launch(&program, &name, 1, &out.slice(1..2).unwrap());
    assert_eq!(program.kernel(&name).unwrap().name(), name);
    assert_eq!(rt.download(&out).unwrap(), [6, 321]);
}

#[test]
fn an_image_must_have_the_kind_of_pixels_that_its_kernel_reads() {
    let rt = runtime();
    let opencl = "
        float first(read_only image2d_t image, sampler_t sampler) { return read_imagef(image, sampler, (float2)0.5f).x; }
        kernel void k(read_only image2d_t image, sampler_t sampler, global float *out) { *out = first(image, sampler); }";
    let cuda = "__global__ void k(cudaTextureObject_t texture, float *out) { *out = tex2D<float>(texture, 0.5f, 0.5f); }";
    let sampler = rt.sampler(SamplerOptions::default()).unwrap();
    let integers = rt.upload_image([1, 1], &[255_u8]).unwrap();
    let fractions = rt.upload_image([1, 1], &[Normalized(255_u8)]).unwrap();
    for (source, options) in [(opencl, ""), (cuda, "-x cuda")] {
        let program = rt.program(source).options(options).build().unwrap();
        let out = rt.zeros::<f32>(1).unwrap();
        launch(&program, "k", 1, (&fractions, &sampler, &out));
        assert_eq!(rt.download(&out).unwrap(), [1.0]);
        let refused = try_launch(&program, "k", 1, (&integers, &sampler, &out));
        assert_error(
            refused,
            InvalidArgument,
            &["argument 1", "floats", "has unsigned integers"],
        );
    }
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct TailPadded {
    values: [i32; 3],
    last: i16,
}

#[test]
fn a_struct_argument_may_end_with_padding_and_be_indexed() {
    let rt = runtime();
    let source = "kernel void k(global int *out, TailPadded given) { out[0] = given.values[out[0]]; out[1] = given.last; }";
    let out = rt.upload(&[2, 0]).unwrap();
    let given = TailPadded {
        values: [7, 8, 9],
        last: 5,
    };
    launch(&rt.build(source).unwrap(), "k", 1, (&out, given));
    assert_eq!(rt.download(&out).unwrap(), [9, 5]);
}

#[test]
fn a_kernel_can_have_most_of_the_local_memory() {
    let rt = runtime();
    let size_bytes = rt.device().limits().most_local_bytes / 4 * 3;
    let source = format!(
        "kernel void k(global int *out) {{
            local uchar bytes[{size_bytes}];
            bytes[{size_bytes} - 1 - out[0]] = 5;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[0] = bytes[{size_bytes} - 1 - out[1]];
        }}"
    );
    assert_eq!(ints(&rt, &source, 2), [5, 0]);
}

#[test]
fn a_symbol_does_not_stop_a_kernel_that_passes_the_stated_size_of_parameters() {
    let rt = symbols_runtime::__private::pretend(runtime().device(), |device| {
        device.most_argument_bytes = 256
    })
    .unwrap();
    for count in [31, 40] {
        let parameters = Vec::from_iter((0..count).map(|index| format!("global int *p{index}")));
        let source = format!(
            "__device__ int n = 7; kernel void k({}) {{ *p0 = n; }}",
            parameters.join(", ")
        );
        let (program, out) = (rt.build(&source).unwrap(), rt.zeros::<i32>(1).unwrap());
        let mut arguments = symbols_runtime::ArgList::new();
        for _ in 0..count {
            arguments.push(&out);
        }
        launch(&program, "k", 1, &arguments);
        assert_eq!(rt.download(&out).unwrap(), [7]);
    }
}

#[test]
fn a_parameter_that_is_read_and_written_raises_the_language() {
    let rt = runtime();
    let source = "kernel void k(read_write image2d_t image) { write_imagef(image, (int2)0, read_imagef(image, (int2)0) * 2); }";
    let built = rt.build(source);
    if built.is_err()
        && rt
            .build("kernel void k(read_write image2d_t image) {}")
            .is_err()
    {
        let with_version = rt.program(source).options("-cl-std=CL3.0").build();
        assert!(with_version.is_err(), "{built:?}");
        skip("the device has no images that are both read and written");
    }
    let image = rt.upload_image([1, 1], &[1.5_f32]).unwrap();
    launch(&built.unwrap(), "k", 1, &image);
    assert_eq!(rt.download_image(&image).unwrap(), [3.0]);
}
