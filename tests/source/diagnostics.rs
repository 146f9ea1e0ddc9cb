//! Our messages and the driver's point at what the user wrote, and at nothing hidden.

use support::*;
use symbols_runtime::{DeviceType, Error, ErrorKind, Program, Result, Severity, device_symbol};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Shape {
    sides: i32,
}

#[device_symbol]
static SCALE: i32 = 2;
#[device_symbol(constant)]
static TAPS: [f32; 4];
#[device_symbol]
static SHAPE: Shape;

/// Asserts that the first error is at `marker` in the line `line` of `text`, the contents of `file`.
#[track_caller]
fn assert_located(
    result: Result<Program>,
    file: &str,
    text: &str,
    line: usize,
    marker: &str,
) -> Error {
    let error = assert_error(result, ErrorKind::Build, &[]);
    let first = error
        .diagnostics()
        .iter()
        .find(|diagnostic| diagnostic.severity == Severity::Error)
        .unwrap();
    let (location, written) = (
        first.location.as_ref().unwrap_or_else(|| panic!("{error}")),
        text.lines().nth(line - 1).unwrap(),
    );
    let column = written[..written.find(marker).unwrap()].chars().count() + 1;
    assert_eq!(
        (
            &*location.file,
            location.line,
            location.column,
            &*location.text
        ),
        (file, line, column, written),
        "{error}"
    );
    assert!(
        error
            .to_string()
            .contains(&format!("{file}:{line}:{column}: error")),
        "{error}"
    );
    assert!(!error.to_string().contains("__sym"), "{error}");
    error
}

#[track_caller]
fn refused(source: &str, line: usize, marker: &str) -> String {
    assert_located(runtime().build(source), "<source>", source, line, marker).to_string()
}

#[test]
fn the_drivers_errors_are_at_the_users_line_and_column() {
    let lead = "#define LONG(a) \\\n  ((a) + \\\n  SCALE)\n/* two\n lines */ int f(int a) { return LONG(a); }\n\n";
    refused(
        &format!("{lead}kernel void k(global int *o) {{\n\t/* é */ *o = f(SCALE) + missing;\n}}"),
        8,
        "missing",
    );
    refused(
        &format!("{lead}kernel void k(global int *o) {{ *o = LONG(\n  missing); }}"),
        8,
        "missing",
    );
    refused(
        "#define BAD (SCALE + missing)\nkernel void k(global int *o) {\n  *o = 1 + BAD;\n}",
        3,
        "BAD",
    );
    refused(
        "kernel void k(global int *o) {\n  *o = SHAPE.corners;\n}",
        2,
        "corners",
    );
    refused(
        "typedef int Shape;\nkernel void k(global Shape *o) {\n  *o = SHAPE.corners;\n}",
        3,
        "corners",
    );
    refused(
        "int f(void) { return SCALE; }\nfloat f(void);\nkernel void k() {}",
        2,
        "f(",
    );
}

#[test]
fn errors_in_headers_name_the_header() {
    let (rt, header) = (
        runtime(),
        "// helpers\nint f(void) { return SCALE + missing; }\n",
    );
    let source = "#include \"helpers.h\"\nkernel void k(global int *o) { *o = f(); }";
    assert_located(
        rt.program(source).header("helpers.h", header).build(),
        "helpers.h",
        header,
        2,
        "missing",
    );

    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("helpers.h"), header).unwrap();
    std::fs::write(dir.path().join("main.cl"), source).unwrap();
    let path = dir.path().join("helpers.h");
    assert_located(
        rt.build_file(dir.path().join("main.cl"), ""),
        path.to_str().unwrap(),
        header,
        2,
        "missing",
    );
    assert_error(
        rt.build_file(dir.path().join("absent.cl"), ""),
        ErrorKind::Io,
        &["absent.cl"],
    );
}

#[test]
fn our_errors_are_at_the_users_line_and_column() {
    refused("\n#include \"absent.h\"", 2, "include");
    refused("kernel void k() {\n  TAPS[0] = 1;\n}", 2, "TAPS");
    refused("kernel void k() {\n  if (SCALE {\n}}", 2, "(");
    assert!(refused("constant int copy = 1 + SCALE;", 1, "SCALE").contains("inside a function"));
    let count = refused(
        "int f(int a) { return a * SCALE; }\nkernel void k(global int *o) { *o = f(1, 2); }",
        2,
        "f(1",
    );
    assert!(
        count.contains("takes 1 argument, but was given 2"),
        "{count}"
    );
}

#[test]
fn a_misspelt_symbol_suggests_the_nearest() {
    for wrong in ["SCAEL", "scale", "SCALES"] {
        let message = refused(
            &format!("kernel void k(global int *o) {{ *o = {wrong}; }}"),
            1,
            wrong,
        );
        assert!(
            message.contains("did you mean the device symbol `SCALE`?"),
            "{message}"
        );
    }
    assert!(
        !refused(
            "kernel void k(global int *o) { *o = unrelated; }",
            1,
            "unrelated"
        )
        .contains("did you mean")
    );
}

#[test]
fn cudas_words_are_translated() {
    let rt = runtime();
    for (statement, advice) in [
        ("*o = threadIdx.x", "`get_local_id(0)`"),
        ("atomicAdd(o, 1)", "`atomic_add`"),
        ("uint16_t n = 1", "write `ushort`"),
        ("*o = expf(1)", "write `exp`"),
        ("make_int2(1, 2)", "write `(int2)(...)`"),
    ] {
        // Some drivers only warn of an unknown function.
        let built = rt
            .program(&format!("kernel void k(global int *o) {{ {statement}; }}"))
            .options("-Werror")
            .build();
        assert_error(built, ErrorKind::Build, &[advice]);
    }
}

#[test]
fn a_pointer_in_another_address_space_is_explained() {
    for parameter in ["constant float *taps", "private const float *taps"] {
        let source = format!(
            "float f({parameter}) {{ return *taps; }}\nkernel void k(global float *o) {{ *o = f(TAPS); }}"
        );
        assert_error(
            runtime().build(&source),
            ErrorKind::Build,
            &["<source>:2:", "`TAPS` is a device symbol", "`global`"],
        );
    }
}

#[test]
fn a_successful_build_keeps_its_warnings() {
    let (rt, source) = (
        runtime(),
        "#warning mind the gap\nkernel void k(global int *o) {\n  *o = SCALE / 0;\n}",
    );
    let program = rt.build(source).unwrap();
    let lines: Vec<_> = program
        .warnings()
        .iter()
        .map(|warning| (warning.severity, warning.location.as_ref().unwrap().line))
        .collect();
    let logged = if Quirk::NO_LOG_ON_SUCCESS.affects(&rt) {
        1
    } else {
        2
    };
    assert_eq!(
        lines,
        [(Severity::Warning, 1), (Severity::Warning, 3)][..logged],
        "{:?}",
        program.warnings()
    );
    assert!(program.warnings()[0].message.contains("mind the gap"));
    let clean = "kernel void k(global float *o) { *o = TAPS[SHAPE.sides] * SCALE; }";
    assert_eq!(
        rt.program(clean)
            .options("-Werror")
            .build()
            .unwrap()
            .warnings(),
        []
    );
}

#[test]
fn the_generated_source_can_be_dumped() {
    let dir = tempfile::tempdir().unwrap();
    let dump = dir.path().join("new folder");
    let (good, bad) = (
        "kernel void k() { SCALE++; }",
        "kernel void k() { missing++; }",
    );
    if in_child_process(&[("SYMBOLS_DUMP", dump.as_os_str())]) {
        runtime().build(good).unwrap();
        runtime().build(bad).unwrap_err();
        return;
    }
    let texts: Vec<_> = dump
        .read_dir()
        .unwrap()
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    assert!(
        texts
            .iter()
            .any(|text| text == runtime().build(good).unwrap().expanded_source())
    );
    assert!(texts.iter().any(|text| text.contains("missing++")));
}

#[test]
fn the_code_for_stored_pointers_causes_no_warning() {
    let source =
        "__device__ int cell, *aim; kernel void k(global int *o) { aim = &cell; *o = *aim; }";
    let program = runtime().program(source).options("-Werror").build();
    assert_eq!(program.unwrap().warnings(), []);
}

#[test]
fn options_for_warnings_apply_to_their_own_build_alone() {
    // A checked build does not warn of unused values.
    if !support::is_without_checks() {
        return;
    }
    let rt = runtime();
    skip_on(&rt, Quirk::IGNORES_WERROR);
    let build = |number: usize, options| {
        let source = format!("kernel void k(global int *o) {{ o[{number}] = *o / 0; *o + 1; }}");
        rt.program(&source).options(options).build()
    };
    assert_error(build(1, "-Werror"), ErrorKind::Build, &["error: division"]);
    assert_eq!(build(2, "-w").unwrap().warnings(), []);
    let plain = build(3, "").unwrap();
    skip_on(&rt, Quirk::NO_LOG_ON_SUCCESS);
    assert_eq!(plain.warnings().len(), 2, "{:?}", plain.warnings());
}

#[test]
fn a_global_array_in_a_kernel_leads_to_scratch_symbols() {
    assert_error(
        runtime().build("kernel void k() {\n global float *fine[2];\n global float room[64]; }"),
        symbols_runtime::ErrorKind::Build,
        &[
            "<source>:3:15: error: `room`",
            "scratch symbol",
            "`PerItem`",
        ],
    );
}
