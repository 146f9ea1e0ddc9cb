//! Symbols that the source declares.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument, NotFound};
use symbols_runtime::{DeviceType, Float3, Stage, device_symbol};

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Planet {
    tag: i8,
    position: Float3,
}

#[device_symbol]
static FROM_RUST: i32 = 1000;
#[device_symbol(constant)]
static HOME: [Planet; 1] = [Planet {
    tag: 3,
    position: Float3::splat(0.0),
}];

#[test]
fn they_keep_their_values_until_a_reset() {
    let rt = runtime();
    let (program, twin) = (build(&rt, "globals.cl"), build(&rt, "globals.cl"));
    let first = [100, 5, 10, 19, 7, 1022];
    assert_eq!(output::<i32>(&rt, &program, "k", 6), first);
    assert_eq!(
        output::<i32>(&rt, &program, "k", 6),
        [101, 7, 12, 19, 8, 1022]
    );
    assert_eq!(output::<i32>(&rt, &twin, "k", 6), first);
    rt.reset().unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 6), first);
    assert_eq!(program.warnings(), []);
}

#[test]
fn handles_work_with_the_usual_copies() {
    let rt = runtime();
    let program = build(&rt, "globals.cl");
    let (some, weights) = (
        program.symbol::<i32>("someVar").unwrap(),
        program.symbol::<[f32]>("weights").unwrap(),
    );
    let bodies = program.symbol::<[Planet; 3]>("bodies").unwrap();
    assert_eq!(
        rt.memcpy_from_symbol(&weights).unwrap(),
        [0.5, std::f32::consts::FRAC_PI_2, 0.0, 2.0]
    );
    assert_eq!(
        rt.memcpy_from_symbol(&bodies).unwrap()[1],
        Planet {
            tag: b'b' as i8,
            position: Float3::new(1.0, 2.0, 3.0)
        }
    );
    rt.memcpy_symbol_to_symbol(&some, &FROM_RUST).unwrap();
    rt.memcpy_to_symbol_at(&weights, 3, &[3.0]).unwrap();
    rt.memcpy_to_symbol(&program.symbol("next_ticket::counter").unwrap(), &1)
        .unwrap();
    rt.memcpy_to_symbol(&program.symbol("unique").unwrap(), &9)
        .unwrap();
    rt.memcpy_to_symbol(&program.symbol("FROM_RUST").unwrap(), &0)
        .unwrap();
    assert_eq!(
        output::<i32>(&rt, &program, "k", 6),
        [1, 1010, 3000, 19, 7, 22]
    );
    assert_error(
        runtime().memcpy_from_symbol(&some),
        InvalidArgument,
        &["`someVar`", "another runtime"],
    );
    drop(program);
    assert_eq!(rt.memcpy_from_symbol(&some).unwrap(), 1001);
}

#[test]
fn a_program_lists_its_symbols_and_refuses_wrong_handles() {
    let program = build(&runtime(), "globals.cl");
    let symbols = program.symbols();
    let find = |name| {
        symbols.iter().find(|info| info.name == name).map(|info| {
            (
                &*info.type_name,
                info.size_bytes,
                info.is_constant,
                info.is_from_source,
            )
        })
    };
    assert_eq!(symbols.len(), 10);
    assert_eq!(find("weights"), Some(("float[4]", Some(16), true, true)));
    assert_eq!(find("bodies"), Some(("Body[3]", Some(96), false, true)));
    assert_eq!(find("untouched"), Some(("int", Some(4), false, true)));
    assert_eq!(find("FROM_RUST"), Some(("int", Some(4), false, false)));

    assert_error(
        program.symbol::<f32>("someVar"),
        InvalidArgument,
        &["declared as `int`", "`f32`"],
    );
    assert_error(
        program.symbol::<u32>("someVar"),
        InvalidArgument,
        &["declared as `int`"],
    );
    assert_error(
        program.symbol::<[f32; 5]>("weights"),
        InvalidArgument,
        &["`float[4]`", "`[f32; 4]`"],
    );
    assert_error(
        program.symbol::<i32>("somevar"),
        NotFound,
        &["did you mean `someVar`?"],
    );
    assert_error(
        program.symbol::<i32>("counter"),
        InvalidArgument,
        &["`next_ticket::counter` or `other::counter`"],
    );
}

#[test]
fn extern_declarations_of_rust_symbols_are_checked() {
    let rt = runtime();
    let own_struct = "struct World { char tag; float3 position; }; extern __constant__ struct World HOME[];
        kernel void k(global int *out) { struct World w = HOME[0]; int FROM_RUST = 1; { extern int FROM_RUST; *out = w.tag + FROM_RUST; } }";
    assert_eq!(ints(&rt, own_struct, 1), [1003]);
    assert_eq!(
        ints(
            &rt,
            "__device__ int FROM_RUST = 2; kernel void k(global int *out) { *out = FROM_RUST; }",
            1
        ),
        [2]
    );
    for (declaration, cause) in [
        (
            "extern float FROM_RUST;",
            "`float`, but `source::globals::FROM_RUST`",
        ),
        ("extern Planet HOME[2];", "`[Planet; 1]`"),
        (
            "extern __device__ int FROM_RUTS;",
            "did you mean `FROM_RUST`?",
        ),
    ] {
        assert_error(
            rt.build(&format!("\n{declaration}\nkernel void k() {{}}")),
            Build,
            &["<source>:2:", cause],
        );
    }
}

#[test]
fn what_cannot_be_a_symbol_is_refused_at_its_line() {
    let rt = runtime();
    for (declaration, cause) in [
        ("__device__ float *p = (float *)100000;", "must be null"),
        (
            "__device__ int a = 1; __device__ int a = 2;",
            "defined twice",
        ),
        (
            "__device__ int a; __device__ float a;",
            "declared here as `int`",
        ),
        ("__device__ int a = get_global_id(0);", "constant"),
        ("__device__ int a[] = { 1, unheard_of };", "unheard_of"),
        ("__device__ int a = FROM_RUST;", "until a kernel runs"),
        ("__device__ int a[2] = { [2] = 1 };", "index"),
        (
            "__device__ struct { int x; } a = { .y = 1 };",
            "no member `y`",
        ),
        ("__device__ int a[2] = 1;", "braces"),
        ("__device__ uint32_t a;", "write `uint`"),
        ("__device__ int a[sizeof(event_t)];", "size"),
        (
            "__device__ char a[1L << 50] = { [1L << 49] = 1 };",
            "one allocation",
        ),
        (
            "__constant__ int a; void f(void) { a = 1; }",
            "cannot write to `a`",
        ),
    ] {
        let error = assert_error(
            rt.build(&format!("\n{declaration}\nkernel void k() {{}}")),
            Build,
            &["<source>:2:", cause],
        );
        assert!(!error.to_string().contains("__sym"), "{error}");
    }
}

#[test]
fn a_slice_handle_is_a_flat_view() {
    let rt = runtime();
    let program = rt
        .build("__device__ int grid[2][2] = { { 1 }, { 3, 4 } }; kernel void k() {}")
        .unwrap();
    assert_eq!(
        rt.memcpy_from_symbol(&program.symbol::<[i32]>("grid").unwrap())
            .unwrap(),
        [1, 0, 3, 4]
    );
    assert_eq!(
        rt.memcpy_from_symbol(&program.symbol::<[[i32; 2]]>("grid").unwrap())
            .unwrap(),
        [[1, 0], [3, 4]]
    );
}

#[test]
fn progress_rises_to_the_end() {
    // A cached build has fewer stages.
    if !support::in_child_process(&[("SYMBOLS_CACHE_DIR", "".as_ref())]) {
        return;
    }
    let (rt, mut reports) = (runtime(), Vec::new());
    let source = format!(
        "constant int a[] = {{ {0} }}, b[] = {{ {0} }}; kernel void k(global int *out) {{ *out = a[*out] + b[1]; }}",
        "21, ".repeat(50_000)
    );
    let program = rt
        .program(&source)
        .progress(|progress| reports.push((progress.stage, progress.fraction)))
        .build()
        .unwrap();
    assert!(
        reports.is_sorted_by(|a, b| a.0 <= b.0 && a.1 <= b.1) && reports.len() > 7,
        "{reports:?}"
    );
    assert_eq!(
        (reports[0], reports[reports.len() - 1]),
        ((Stage::Preprocessing, 0.0), (Stage::Done, 1.0))
    );
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [42]);
}
