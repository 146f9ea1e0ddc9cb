//! Constant tables that are too large for the driver.

use std::fmt::Write;

use support::*;
use symbols_runtime::__private::pretend;
use symbols_runtime::ErrorKind::{Build, DeviceLimit, InvalidArgument};
use symbols_runtime::Runtime;

fn with_constant_memory(size_bytes: usize) -> Runtime {
    pretend(runtime().device(), |device| {
        device.most_constant_bytes = size_bytes
    })
    .unwrap()
}

#[test]
fn lifting_changes_no_value() {
    let rt = runtime();
    let builder = rt.program_file(kernel_path("tables.cl"));
    let lifted = builder
        .options("-symbols-global-constants")
        .build()
        .unwrap();
    assert!(!lifted.expanded_source().contains("4, 5, 6, 7"));
    assert_eq!(
        output::<i32>(&rt, &lifted, "k", 7),
        [56, 7, 9, 9, 15, 116, 25]
    );
    assert_eq!(lifted.warnings(), []);
    assert_error(
        lifted.symbol::<[i32]>("r0"),
        InvalidArgument,
        &["`__constant__`"],
    );
}

#[test]
fn small_tables_are_left_to_a_driver_that_can_take_them() {
    let rt = runtime();
    let kept = rt.program_file(kernel_path("tables.cl")).build().unwrap();
    assert_eq!(
        kept.expanded_source().contains("4, 5, 6, 7"),
        !Quirk::NO_POINTER_TABLES.affects(&rt)
    );
    assert_eq!(
        output::<i32>(&rt, &kept, "k", 7),
        [56, 7, 9, 9, 15, 116, 25]
    );
}

#[test]
fn tables_are_lifted_when_they_do_not_fit() {
    let source = format!(
        "const int t[] = {{ {} 77 }}; kernel void k(global int *out) {{ *out = t[100 + *out]; }}",
        "0, ".repeat(100)
    );
    for (size_bytes, is_lifted) in [(404, false), (403, true)] {
        let rt = with_constant_memory(size_bytes);
        let program = rt.build(&source).unwrap();
        assert_eq!(!program.expanded_source().contains("77"), is_lifted);
        assert_eq!(output::<i32>(&rt, &program, "k", 1), [77]);
    }
}

#[test]
fn thousands_of_rows_take_one_argument() {
    let (mut source, mut names) = (String::new(), String::new());
    for row in 0..3000 {
        let values: String = (0..=row % 20)
            .map(|column| format!("{}, ", 100 * row + column))
            .collect();
        writeln!(source, "__constant int r{row}[] = {{ {values} }};").unwrap();
        write!(names, "r{row}, ").unwrap();
    }
    writeln!(source, "__constant int *__constant rows[] = {{ {names} }};").unwrap();
    source += "int at(__constant int *row, int i) { return row[i]; }
        kernel void k(global int *out) { int row = get_global_id(0); out[row] = at(rows[row], row % 20); }";
    let rt = runtime();
    let (program, out) = (rt.build(&source).unwrap(), rt.zeros::<i32>(3000).unwrap());
    assert!(!program.expanded_source().contains("299919"));
    launch(&program, "k", 3000, &out);
    assert!(
        rt.download(&out)
            .unwrap()
            .into_iter()
            .eq((0..3000).map(|row| 100 * row + row % 20))
    );
}

#[test]
fn a_table_of_pointers_gives_the_same_on_either_side_of_the_limit() {
    let sum = "**(rows + 1) + 10 * (rows + 1)[0][0] + 100 * ({ E copy = entries[0]; *copy.p; })";
    for length in [4, 16_400] {
        let source = format!(
            "constant int big[{length}] = {{ 1, 2 }}; typedef struct {{ constant int *p; }} E;
            constant int *constant rows[] = {{ big, big + 1 }}; constant E entries[] = {{ {{ big + 1 }} }};
            kernel void k(global int *out) {{ *out = {sum}; }}"
        );
        for rt in [with_constant_memory(1024), runtime()] {
            assert_eq!(ints(&rt, &source, 1), [222]);
        }
    }
}

#[test]
fn a_constant_parameter_above_the_limit_names_the_option_that_helps() {
    let (rt, option) = (with_constant_memory(1024), "-symbols-global-constants");
    let source = "int at(constant int *p, int i) { return p[i]; } kernel void k(global int *out, constant int *in) { *out = at(in, 256); }";
    let (out, input) = (
        rt.zeros::<i32>(1).unwrap(),
        rt.upload(&(0..100_000).collect::<Vec<_>>()).unwrap(),
    );
    assert_error(
        try_launch(&rt.build(source).unwrap(), "k", 1, (&out, &input)),
        DeviceLimit,
        &["*in", "400000", "1024", option],
    );
    launch(
        &rt.program(source).options(option).build().unwrap(),
        "k",
        1,
        (&out, &input),
    );
    assert_eq!(rt.download(&out).unwrap(), [256]);
    assert_error(
        rt.program(source).options("-symbols-global").build(),
        Build,
        &[option],
    );
}

#[test]
fn a_large_table_of_a_struct_that_is_declared_packed_is_lifted() {
    let source = "
        struct __attribute__((packed)) Entry;
        struct Entry { char tag; int value; };
        constant struct Entry entries[20000] = { [19999] = { 1, 42 } };
        kernel void k(global int *out) { out[0] = entries[19999 + out[0]].value; out[1] = sizeof entries; }";
    let rt = with_constant_memory(64 << 10);
    assert!(
        !rt.build(source)
            .unwrap()
            .expanded_source()
            .contains("[19999] =")
    );
    assert_eq!(ints(&rt, source, 2), [42, 100_000]);
}
