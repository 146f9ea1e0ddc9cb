//! What C and CUDA need of a build, apart from their results.

use support::*;
use symbols_runtime::__private::pretend;
use symbols_runtime::ErrorKind::Build;
use symbols_runtime::{Program, Result, Runtime};
use symbols_source::Device;

fn build_c(rt: &Runtime, text: &str) -> Result<Program> {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("unit.c");
    std::fs::write(&path, text).unwrap();
    rt.program(case::C_CALLER).link_file(path).build()
}

#[test]
fn wide_atomics_are_refused_on_a_device_without_them() {
    let rt = pretend(runtime().device(), |device| device.has_wide_atomics = false).unwrap();
    for call in ["atomicExch(out, 1)", "atomicMax((long long *)out, 1)"] {
        let source = format!("__global__ void k(unsigned long long *out) {{ {call}; }}");
        assert_error(
            rt.program(&source).options("-x cuda").build(),
            symbols_runtime::ErrorKind::Build,
            &["64-bit atomic", "`cl_khr_int64_base_atomics`"],
        );
    }
}

#[test]
fn a_double_in_cudas_library_is_refused_at_the_line_that_needs_it() {
    let rt = pretend(runtime().device(), |device| device.has_doubles = false).unwrap();
    for line in [
        "*out = curand_uniform_double(state) > 0;",
        "*out = curand_normal2_double(state).x > 0;",
        "((double3 *)out)[0] = ((double3 *)out)[1];",
    ] {
        let source = format!(
            "#include <curand_kernel.h>\n__global__ void k(int *out, curandState *state) {{\n{line}\n}}"
        );
        assert_error(
            rt.program(&source).options("-x cuda").build(),
            symbols_runtime::ErrorKind::Build,
            &["needs a `double`", line],
        );
    }
}

#[test]
fn a_float_is_classified_with_no_doubles() {
    let rt = pretend(runtime().device(), |device| device.has_doubles = false).unwrap();
    let text = "#include <math.h>
        int f(int i) {
            float x = i == 0 ? NAN : i == 1 ? -INFINITY : -2.0f;
            return isnan(x) + 2 * !!isinf(x) + 4 * isfinite(x) + 8 * isnormal(x) + 16 * (i && signbit(x)) + 32 * isunordered(x, x)
                + 64 * islessgreater(x, 0) + 128 * (fpclassify(x) == FP_ZERO);
        }";
    let out = rt.zeros::<i32>(3).unwrap();
    launch(&build_c(&rt, text).unwrap(), "k", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [33, 82, 92]);
}

#[test]
fn a_static_that_a_c_function_writes_gets_a_warning() {
    let text = "int f(int i) {
            static int calls, counted, table[2] = { 1, 2 };
            static _Thread_local int own;
            __sync_fetch_and_add(&counted, 1);
            return calls++ + table[i & 1] + own++;
        }";
    let unit = symbols_source::Source::new("unit.c", text);
    let translation = front_end::input(case::C_CALLER)
        .link(unit)
        .translate()
        .unwrap();
    let [warning] = &translation.warnings[..] else {
        panic!("{:?}", translation.warnings);
    };
    assert!(
        warning.message.contains("`static` variable `calls` of `f`"),
        "{warning}"
    );
}

#[test]
fn c_refuses_what_would_differ_from_gcc() {
    let rt = pretend(runtime().device(), |device| device.has_doubles = true).unwrap();
    for (body, message) in [
        (
            "return i * 0.1L > 0.1;",
            "arithmetic on a `long double` literal",
        ),
        (
            "return sizeof(0.1L);",
            "arithmetic on a `long double` literal",
        ),
        (
            "return _Generic(1LL, long: 1, default: 2);",
            "a test for `long`",
        ),
    ] {
        assert_error(
            build_c(&rt, &format!("int f(int i) {{ {body} }}")),
            Build,
            &[message],
        );
    }
}

#[test]
fn cuda_takes_a_forced_include() {
    let rt = runtime();
    let builder = rt.program("__global__ void k(int *out) { *out = twice(V) + W + X; }");
    let builder = builder
        .header("w.h", "#define W 100")
        .header("x.h", "#define X 1000");
    let builder = builder.options("--pre-include w.h -include=x.h");
    let builder = builder.header(
        "first.h",
        "#define V 21\n__device__ int twice(int x) { return 2 * x; }",
    );
    let out = rt.zeros::<i32>(1).unwrap();
    launch(
        &builder.options("-x cuda -include first.h").build().unwrap(),
        "k",
        1,
        &out,
    );
    assert_eq!(rt.download(&out).unwrap(), [1142]);
}

/// The assembly code for one of AMD's GPUs. Their driver has not been run, but its compiler is clang.
fn for_amd(source: &str) -> String {
    let device = Device {
        is_gpu: true,
        caps_groups: true,
        has_device_fences: true,
        assumes_strict_aliasing: true,
        ..Device::default()
    };
    let text = front_end::input(source)
        .options("-x cuda")
        .device(device)
        .text();
    // This stands for the driver's library, where a fence for the group does not empty the cache.
    let library = r#"
        __attribute__((overloadable, always_inline))
        void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
            if (scope == memory_scope_device && order == memory_order_seq_cst && flags & CLK_GLOBAL_MEM_FENCE)
                __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
        }"#;
    let options = "-target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -cl-std=CL2.0 -cl-uniform-work-group-size";
    clang::assembly(&format!("{library}\n{text}"), options)
}

#[test]
fn a_cuda_kernel_may_have_1024_threads_on_amd_or_its_own_bound() {
    let assembly = for_amd(
        "__global__ void k(float *out) { ((int *)out)[threadIdx.x] = 1; __syncthreads(); out[0] += out[1]; }
        __global__ void __launch_bounds__(512, 2) half(float *out) {}
        template <int N> __launch_bounds__(N > 1 ? 32 * N : 1) __global__ void warps(float *out) {}
        template __global__ void warps<3>(float *);",
    );
    let bounds = assembly
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".max_flat_workgroup_size: "));
    assert_eq!(bounds.collect::<Vec<_>>(), ["1024", "512", "96"]);
}

#[test]
fn threadfence_has_the_scope_of_the_device() {
    let source = |fence| {
        format!("__global__ void k(int *out) {{ out[1] = 1; {fence}(); out[0] = out[2]; }}")
    };
    // The library's own function has the instruction once.
    let empties_cache = |fence| for_amd(&source(fence)).matches("buffer_wbinvl1").count() > 1;
    assert!(empties_cache("__threadfence") && empties_cache("__threadfence_system"));
    assert!(!empties_cache("__threadfence_block"));

    let device = Device {
        has_device_fences: true,
        ..Device::default()
    };
    let input = front_end::input(&source("__threadfence")).device(device);
    input
        .options("-x cuda -cl-std=CL1.2")
        .fails("`__threadfence` needs OpenCL C 2.0");
}

#[test]
fn types_that_would_end_the_process_are_refused() {
    let device = Device {
        aborts_on_rare_types: true,
        ..Device::default()
    };
    let input = |source| front_end::input(source).device(device.clone());
    input("kernel void k(global long *out) { *out = *out * 3LL >> 1; }").fails("a `long long`");
    input("struct Row { int n, data[]; }; kernel void k(global struct Row *row) { row->n = 1; }")
        .fails("flexible array member");
    input("kernel void k(global long *out) { *out = 1LL << 40; }")
        .translate()
        .unwrap();
}

#[test]
fn the_bytes_of_a_local_pointer_are_not_taken_for_a_generic_address() {
    let input = |member: &str, cast: &str, options: &str| {
        let source = format!(
            "size_t same(size_t number) {{ return number; }}
            kernel void k(global int *out) {{
                local int own[2];
                int mine[2];
                union {{ {member} *pointer; size_t address; }} both;
                both.pointer = own + *out;
                {cast} = 5;
                *out = own[0] + mine[0];
            }}"
        );
        let device = Device {
            is_gpu: true,
            has_generic_default: true,
            ..Device::default()
        };
        front_end::input(&source).options(options).device(device)
    };
    let text = input("local int", "*(int *)both.address", "").text();
    assert!(text.contains("(__local int *)"), "{text}");
    let message = "cannot tell which address space";
    input("int", "*(int *)same(both.address)", "").fails(message);
    input("local int", "*(int *)both.address", "-cl-std=CL2.0").fails(message);
    // The driver runs this rightly.
    let reused = "both.address = (size_t)mine; *(int *)both.address";
    let text = input("local int", reused, "").text();
    assert!(!text.contains("(__local int *)"), "{text}");
}
