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
        // Checks keep the start and the size of `out`.
        let private_bytes = 16384 + if is_checking_all() { 16 } else { 0 };
        assert_error(
            run(Grid::groups(2, 1024)),
            DeviceLimit,
            &[&format!("{private_bytes} bytes of private arrays")],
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
    let instantiation = format!("tomography::gpu::project<{x}, {linear}, {linear}, {x}>");
    let out = rt.zeros::<i32>(2).unwrap();
    launch(
        &rt.program(source).options("-x cuda").build().unwrap(),
        &instantiation,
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

#[test]
fn a_kernel_may_choose_among_kinds_of_pixels() {
    let rt = runtime();
    let source = "
        kernel void either(read_only image2d_t image, global int *out) {
            *out = *out ? read_imagei(image, (int2)0).x : read_imageui(image, (int2)0).x;
        }
        kernel void asks(read_only image2d_t image, global int *out) {
            out[1] = get_image_channel_data_type(image) == CLK_FLOAT ? read_imagef(image, (int2)0).x : -1;
        }";
    let (program, out) = (rt.build(source).unwrap(), rt.zeros::<i32>(2).unwrap());
    let integers = rt.upload_image([1, 1], &[255_u8]).unwrap();
    let floats = rt.upload_image([1, 1], &[2.5_f32]).unwrap();
    launch(&program, "either", 1, (&integers, &out));
    launch(&program, "asks", 1, (&integers, &out));
    assert_eq!(rt.download(&out).unwrap(), [255, -1]);
    let refused = try_launch(&program, "either", 1, (&floats, &out));
    assert_error(
        refused,
        InvalidArgument,
        &["signed integers, or unsigned integers"],
    );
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

#[test]
fn a_block_is_refused_above_cudas_limit_and_its_own_bound() {
    let rt = runtime();
    let source = "
        #define BODY { atomicMax(out, blockDim.x * blockDim.y); }
        __global__ void plain(int *out) BODY
        __global__ void __launch_bounds__(48) declared(int *out);
        __global__ void declared(int *out) BODY
        __global__ void defined(int *out);
        __global__ void __attribute__((launch_bounds(2 * 24, 2))) defined(int *out) BODY
        template <int A> __global__ void warps(int *out);
        template <int B> __global__ void __launch_bounds__(B * 16) warps(int *out) BODY";
    let program = rt.program(source).options("-x cuda").build().unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    let refused = try_launch(&program, "plain", Grid::groups([1, 1], [32, 33]), &out);
    assert_error(refused, DeviceLimit, &["1024"]);
    for name in ["declared", "defined", "warps<3>"] {
        let refused = try_launch(&program, name, Grid::groups([1, 1], [7, 7]), &out);
        assert_error(refused, DeviceLimit, &["48 threads, not 49"]);
        assert!(program.kernel(name).unwrap().limits().most_group_items <= 48);
        launch(&program, name, Grid::groups([1, 1], [6, 8]), &out);
        launch(&program, name, 1024, &out);
    }
    assert_eq!(rt.download(&out).unwrap(), [48]);
}

/// On a GPU, a block of 1,024 threads has 64 registers for each. This kernel would take about twice that.
#[test]
fn a_kernel_has_few_enough_registers_for_its_bound() {
    let rt = runtime();
    if !rt.device().is_gpu() {
        skip("only a GPU shares its registers among a block");
    }
    skip_on(&rt, Quirk::INTERPRETS);
    let source = r#"
        __constant__ int rounds = 3;
        #define EACH _Pragma("unroll") for (int i = 0; i < 100; i++)
        __global__ void BOUND k(unsigned *out) {
            unsigned v[100], *own = out + threadIdx.x;
            EACH v[i] = own[1024 * i];
            for (int round = 0; round < rounds; round++) EACH v[i] = v[i] * v[(i + 1) % 100] + i;
            EACH own[1024 * i] = v[i];
        }"#;
    let mut row = [3_u32; 100];
    for i in (0..3).flat_map(|_| 0..100) {
        let product = row[i].wrapping_mul(row[(i + 1) % 100]);
        row[i] = product.wrapping_add(i as u32);
    }
    let wanted = Vec::from_iter(row.into_iter().flat_map(|value| [value; 1024]));
    for options in [
        "-DBOUND=__launch_bounds__(1024)",
        "-DBOUND=__maxnreg__(64)",
        "-DBOUND= --maxrregcount=64",
    ] {
        let builder = rt.program(source).options("-x cuda").options(options);
        let program = builder.build().unwrap();
        // A slice from the middle of a buffer takes another build.
        for start in [0, 1] {
            let whole = rt.upload(&vec![3_u32; start + wanted.len()]).unwrap();
            let out = whole.slice(start..start + wanted.len()).unwrap();
            launch(&program, "k", Grid::groups(1, 1024), &out);
            assert!(rt.download(&out).unwrap() == wanted, "{options}");
        }
    }
}

#[test]
fn a_program_with_a_bound_is_built_again_from_its_binary() {
    use symbols_runtime::__private::pretend;
    let rt = pretend(runtime().device(), |device| device.has_ptx = true).unwrap();
    // It names no `threadIdx`, which would be read through PTX.
    let source = "__global__ void __launch_bounds__(512) k(int *out) { atomicAdd(out, 1); }";
    let program = rt.program(source).options("-x cuda").build().unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&program, "k", Grid::groups(1, 512), &out);
    assert_eq!(rt.download(&out).unwrap(), [512]);
}

#[test]
fn a_bound_may_say_how_many_blocks_run_side_by_side() {
    let source = "
        template <int N> __global__ void __launch_bounds__(N > 2 ? 64 : 32, N + 1) counted() {}
        template __global__ void counted<3>();
        __global__ void __launch_bounds__(128) alone() {}
        __global__ void __launch_bounds__(128, 0) none() {}
        __global__ void __launch_bounds__(128, FROM_A_SKIPPED_HEADER) unknown() {}";
    let translation = front_end::input(source).options("-x cuda").translate();
    let kernels = translation.unwrap().kernels;
    let bounds = kernels.iter().map(|it| it.bounds);
    let mut bounds = Vec::from_iter(bounds.map(|it| (it.most_threads.unwrap(), it.least_blocks)));
    bounds.sort();
    assert_eq!(
        bounds,
        [(64, Some(4)), (128, None), (128, None), (128, None)]
    );
}

#[test]
fn a_small_array_counts_however_a_pointer_reaches_it() {
    let private_bytes = |body: &str| {
        let source = format!(
            "struct View {{ int *p; }};
            __device__ int *same(int *p) {{ return p; }}
            __device__ void point(int **to, int *p) {{ *to = p; }}
            __device__ int f(int t, int *out) {{ int v[8] = {{}}; {body}; return v[3]; }}
            __global__ void k(int *out) {{ *out = f(out[0], out) + f(out[1], out) + f(out[2], out); }}"
        );
        let input = front_end::input(&source).options("-x cuda");
        input.translate().unwrap().kernels[0].private_bytes
    };
    for body in [
        "View view = {v}; view.p[t] = 1",
        "int *rows[1]; rows[0] = v; int *row = rows[0]; row[t] = 1",
        "int *p; p = v; p[t] = 1",
        "int *p; point(&p, v); p[t] = 1",
        "int *p = v, **both = &p; (*both)[t] = 1",
        "same(v)[t] = 1",
        "for (int *p = v; t--;) *p++ = 1",
        "View view = {v}; while (t--) *view.p++ = 1",
        "int w[1]; (t ? w : v)[t] = 1",
        "*(int *)((size_t)v + 4 * t) = 1",
        "[&] { v[t] = 1; }()",
    ] {
        assert!(private_bytes(body) >= 3 * 32, "{body}");
    }
    for body in [
        "View own = {v}; own.p[2] = t",
        "*same(v) = t; View other = {out}; other.p[t] = 1",
    ] {
        assert!(private_bytes(body) < 2 * 32, "{body}");
    }
}

#[test]
fn vectors_that_outlive_a_barrier_count_towards_the_stack() {
    let private_bytes = |between: &str| {
        let source = format!(
            "kernel void k(global float16 *out) {{ float16 a = out[0], b = out[1]; {between}; out[2] = a * b; }}"
        );
        front_end::input(&source).translate().unwrap().kernels[0].private_bytes
    };
    assert_eq!(
        ["", "barrier(CLK_GLOBAL_MEM_FENCE)"].map(private_bytes),
        [0, 128]
    );
}
