//! Names resolve by C's scope rules, and the hidden pointer reaches every function that needs it.

use support::*;
use symbols_runtime::{ErrorKind, device_symbol};

#[device_symbol]
static COUNT: i32 = 7;
#[device_symbol]
static x: i32 = 3;
#[device_symbol]
static TABLE: [i32; 4] = [10, 20, 30, 40];
#[device_symbol]
static GRID: [[i32; 3]; 2] = [[1, 2, 3], [4, 5, 6]];
#[device_symbol(constant)]
static LIMITS: [i32; 4] = [1, 2, 4, 8];
#[device_symbol]
static aligned: i32 = 5;

mod left {
    #[symbols_runtime::device_symbol]
    pub static TWIN: i32 = 1;
}

mod right {
    #[symbols_runtime::device_symbol]
    pub static TWIN: f32 = 2.0;
}

#[test]
fn every_case_gives_its_expected_values() {
    let rt = runtime();
    let table = std::fs::read_to_string(kernel_path("scoping/expected.tsv")).unwrap();
    assert_eq!(
        table.lines().count() + 1,
        kernel_path("scoping").read_dir().unwrap().count()
    );
    for (file, values) in table.lines().map(|line| line.split_once('\t').unwrap()) {
        rt.reset().unwrap();
        let expected: Vec<i32> = values
            .split(' ')
            .map(|value| value.parse().unwrap())
            .collect();
        assert_eq!(
            output::<i32>(&rt, &build(&rt, &format!("scoping/{file}")), "k", 8),
            expected,
            "{file}"
        );
    }
}

#[test]
fn a_name_is_ambiguous_only_where_it_is_used() {
    let rt = runtime();
    let source = "kernel void k(global int *out) { *out = TWIN; }";
    assert_error(
        rt.build(source),
        ErrorKind::Build,
        &[
            "scoping::left::TWIN",
            "scoping::right::TWIN",
            "<source>:1:41",
        ],
    );
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { int TWIN = 9; *out = TWIN; }",
            1
        ),
        [9]
    );

    let chosen = rt.program(source).symbols(&[&right::TWIN]).build().unwrap();
    assert_eq!(output::<i32>(&rt, &chosen, "k", 1), [2]);
    assert_eq!(rt.memcpy_from_symbol(&left::TWIN).unwrap(), 1);
    let hidden = rt
        .program("kernel void k(global int *out) { *out = COUNT; }")
        .symbols(&[&left::TWIN])
        .build();
    assert_error(hidden, ErrorKind::Build, &["COUNT"]);
}

#[test]
fn a_write_to_a_constant_symbol_names_it() {
    let rt = runtime();
    for write in [
        "LIMITS[1] = 0",
        "(LIMITS)[x]++",
        "--(LIMITS[0])",
        "if (x) (LIMITS[2]) <<= 1",
    ] {
        let source = format!("void f(void) {{ {write}; }}\nkernel void k() {{ f(); }}");
        assert_error(
            rt.build(&source),
            ErrorKind::Build,
            &["cannot write to `LIMITS`", "<source>:1:"],
        );
    }
    assert_error(
        rt.build("kernel void k() { *LIMITS = 0; }"),
        ErrorKind::Build,
        &["LIMITS"],
    );
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { if (LIMITS[0]) ++*out; out[LIMITS[0]] = 2; }",
            2
        ),
        [1, 2]
    );
}

#[test]
fn generated_text_can_be_built_again() {
    let rt = runtime();
    let source = "int __sym_(int __sym_struct) { return __sym_struct + COUNT; } kernel void k(global int *out) { *out = __sym_(1); }";
    assert_eq!(ints(&rt, source, 1), [8]);
    rt.build(rt.build(source).unwrap().expanded_source())
        .unwrap();
}
