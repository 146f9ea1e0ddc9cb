//! What `docs/cuda.md` says of refusals, PTX, nvcc's options and pointers to functions.

use support::front_end::input;
use support::{assert_error, launch, output, runtime};
use symbols_runtime::{ErrorKind, Grid, Program, Runtime};

const MANUAL: &str = include_str!("../../docs/cuda.md");

fn build(rt: &Runtime, source: &str, options: &str) -> Program {
    let builder = rt.program(source).symbols(&[]).options("-x cuda");
    builder
        .options(options)
        .build()
        .unwrap_or_else(|error| panic!("{error}"))
}

fn kernel(body: &str) -> String {
    format!("__global__ void k(int *out) {{ {body} }}")
}

#[test]
fn each_example_of_a_refusal_is_refused_by_its_name() {
    let (_, table) = MANUAL
        .split_once("| The error names | Example |\n|---|---|\n")
        .unwrap();
    let rows: Vec<_> = table
        .lines()
        .map_while(|line| line.strip_prefix("| "))
        .collect();
    assert!(rows.len() > 20);
    for row in rows {
        let (name, example) = row.strip_suffix("` |").unwrap().split_once(" | `").unwrap();
        let source = if example.contains("__global__") {
            example.to_owned()
        } else {
            kernel(example)
        };
        let errors = input(&format!("#include <cooperative_groups.h>\n{source}"))
            .options("-x cuda")
            .fails(name);
        assert!(errors[0].message.contains(name), "{row}: {}", errors[0]);
    }
}

#[test]
fn ptx_that_is_not_translated_is_refused_by_its_name() {
    for (ptx, name) in [
        ("add.f32 %0, %0, %0;", "the instruction `add.f32`"),
        (
            "mul.hi.sat.s32 %0, %0, %0;",
            "the instruction `mul.hi.sat.s32`",
        ),
        ("add.u32 %0, %0;", "the instruction `add.u32`"),
        (
            "ld.acquire.gpu.u32 %0, [%0];",
            "the instruction `ld.acquire.gpu.u32`",
        ),
        ("ld.shared.u32 %0, [%0];", "a number as an address"),
        ("mov.u32 %0, %%smid;", "the register `%smid`"),
        ("again: bra again;", "the PTX `again: bra again`"),
        (
            "add.u32 %0, %0, (1 << 2);",
            "the PTX `add.u32 %0, %0, (1 << 2)`",
        ),
        ("setp.lt.s32 p|q, %0, 1;", "the PTX `setp.lt.s32 p|q"),
        ("mov.u32 %0, %1;", "no operand `%1`"),
    ] {
        input(&kernel(&format!("asm(\"{ptx}\" : \"+r\"(*out));")))
            .options("-x cuda")
            .fails(name);
    }
}

#[test]
fn a_build_takes_the_options_of_nvcc() {
    let rt = runtime();
    let source = kernel(
        "out[1] = __CUDA_ARCH__, out[2] = __cplusplus;
        float a = 1 + 0x1p-12f + *out, b = -1 - 0x1p-11f;
        out[3] = a * a + b == 0;
        out[4] = __float_as_int(expf(a)) == __float_as_int(__expf(a));",
    );
    let all = "-O3 -G -lineinfo -std=c++14 -arch sm_86 --expt-relaxed-constexpr --fmad=false --use_fast_math -Xptxas -v -O 2 -Wno-deprecated-gpu-targets";
    assert_eq!(
        output::<i32>(&rt, &build(&rt, &source, all), "k", 5),
        [0, 860, 201402, 1, 1]
    );
    let newest = "-gencode arch=compute_90a,code=sm_90a -gencode=arch=compute_70,code=sm_70";
    assert_eq!(
        output::<i32>(&rt, &build(&rt, &source, newest), "k", 5)[..3],
        [0, 900, 201703]
    );

    let text = |options| {
        input(&kernel("*out = expf(*out);"))
            .options("-x cuda")
            .options(options)
            .text()
    };
    assert_ne!(text("--use_fast_math"), text(""));
    for (option, wanted) in [
        ("-arch=80", "such as `sm_80`"),
        ("--fmad=maybe", "`true` or `false`"),
    ] {
        assert_error(
            rt.program(&source).options(option).build(),
            ErrorKind::Build,
            &[option, wanted],
        );
    }
}

const STEPS: &str = "
    typedef int (*Step)(int);
    __device__ int twice(int v) { return 2 * v; }
    __device__ int square(int v) { return v * v; }
    __device__ Step choices[] = { twice, square }, chosen;
    __global__ void k(int *out) { *out = chosen(5); }
    __global__ void given(int *out, Step step) { *out = step(6); }
    template <int N> __global__ void instantiation(int *out) { *out = chosen(N); }";

#[test]
fn the_host_chooses_a_function_for_every_build_of_the_source() {
    let rt = runtime();
    let program = build(&rt, STEPS, "");
    let [twice, square] = rt
        .memcpy_from_symbol(&program.symbol::<[u64; 2]>("choices").unwrap())
        .unwrap();
    // Snapshots hold these numbers.
    assert_eq!(twice, 13612913539881647995);
    rt.memcpy_to_symbol(&program.symbol::<u64>("chosen").unwrap(), &square)
        .unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [25]);
    assert_eq!(output::<i32>(&rt, &program, "instantiation<7>", 1), [49]);
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&program, "given", Grid::groups(1, 1), (&out, twice));
    assert_eq!(rt.download(&out).unwrap(), [12]);

    let snapshot = rt.snapshot().unwrap();
    let other = runtime();
    let again = build(&other, STEPS, "");
    other.restore(&snapshot).unwrap();
    assert_eq!(output::<i32>(&other, &again, "k", 1), [25]);
}

#[test]
fn a_pointer_to_a_lambda_leads_to_the_same_one_after_others_are_added() {
    let source = |earlier: &str| {
        format!(
            "__device__ int (*chosen)(int), (*spare)(int);
             __global__ void choose(int *out) {{ {earlier} chosen = [](int x) {{ return x + 1; }}; }}
             __global__ void k(int *out) {{ *out = chosen(5); }}"
        )
    };
    let rt = runtime();
    let program = build(&rt, &source(""), "");
    output::<i32>(&rt, &program, "choose", 1);

    let later = runtime();
    let changed = build(&later, &source("spare = [](int x) { return -x; };"), "");
    later.restore(&rt.snapshot().unwrap()).unwrap();
    assert_eq!(output::<i32>(&later, &changed, "k", 1), [6]);
}

#[test]
fn a_call_through_a_number_that_is_no_function_is_a_fault() {
    let rt = runtime();
    let program = build(&rt, STEPS, "");
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&program, "k", Grid::groups(1, 1), &out);
    assert_error(
        rt.synchronize(),
        ErrorKind::KernelFault,
        &["no function of its type", ":6"],
    );
}
