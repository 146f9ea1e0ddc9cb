//! What is refused ahead of time, without a driver, and what must not be.

use symbols_source::Diagnostic;
use symbols_source::ahead::inspect;

fn first_error(source: &str) -> Option<Diagnostic> {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("k.cl");
    std::fs::write(&path, source).unwrap();
    inspect(&path, &[], "", &[], dir.path(), true)
        .err()
        .map(|mut errors| errors.remove(0))
}

/// The source must be refused at its second line.
#[track_caller]
fn assert_refused(source: &str, message: &str) {
    let error = first_error(source).unwrap_or_else(|| panic!("accepted: {source}"));
    let location = error.location.as_ref().unwrap();
    assert_eq!(
        (location.file.as_str(), location.line),
        ("k.cl", 2),
        "{error}"
    );
    assert!(error.message.contains(message), "{error}");
}

fn in_kernel(statements: &str) -> String {
    format!(
        "int f(int v) {{ return v; }} kernel void k(global int *out, int n) {{\n{statements}\n}}"
    )
}

#[test]
fn a_missing_semicolon_is_found() {
    let firsts = [
        "int a",
        "int a = 1",
        "int a[2] = { 1, 2 }",
        "out[0] = n",
        "n = out[1]",
        "n = TABLE[1]",
        "n = n * SCALE",
        "n = STATE.count",
        "n++",
        "n = f(2)",
        "n = 2 * (n + 1)",
        "int i = get_global_id(0)",
        "barrier(CLK_LOCAL_MEM_FENCE)",
        "do { n--; } while (n)",
    ];
    for first in firsts {
        for second in [
            "",
            "n = 2;",
            "out[n] += 2;",
            "TOTAL = 2;",
            "float b = 2;",
            "if (n) return;",
        ] {
            assert_refused(&in_kernel(&format!("{first}\n{second}")), "expected `;`");
        }
    }
    for declaration in [
        "constant int a = 1",
        "int f(int)",
        "struct S { int a; }",
        "typedef struct { int a; } S",
    ] {
        assert_refused(
            &format!("\n{declaration}\nkernel void k() {{}}"),
            "expected `;`",
        );
    }
}

#[test]
fn a_malformed_parameter_list_is_found() {
    for (list, message) in [
        ("global int *a int b", "expected `,` or `)`"),
        ("int a global int *b", "expected `,` or `)`"),
        ("int a,", "expected a parameter"),
        (", int a", "expected a parameter"),
        ("int a,, int b", "expected a parameter"),
        ("int a, 3", "expected a parameter"),
        ("int a; int b", "unexpected `;`"),
        ("int a = 3", "default value"),
    ] {
        assert_refused(&format!("\nkernel void k({list}) {{}}"), message);
    }
}

#[test]
fn malformed_statements_are_found() {
    for (statement, message) in [
        ("n = (1 + 2;", "never closed"),
        ("n = 1);", "closes nothing"),
        ("n = ;", "expected a name or value"),
        ("n = 1 + / 2;", "expected a name or value"),
        ("n = f(1,);", "expected a name or value"),
        ("n = min(1 2);", "expected `,` or an operator"),
        ("if n > 1 return;", "expected `(`"),
        ("while () {}", "expected a condition"),
        ("for (int i = 0, i < n; i++) {}", "two `;`"),
    ] {
        assert_refused(&in_kernel(statement), message);
    }
}

#[test]
fn unusual_and_unknown_code_is_accepted() {
    for statements in [
        "Particle p = PARTICLES[n]; Particle *q = &p; global Particle *const r = PARTICLES; n = (Count)\nn;",
        "Particle\np = { 1 }; n = (Count) 1 + (int) n + sizeof(Particle) * sizeof n;",
        "int a[3] = { [1] 5, [2] = n, }; struct { int a : 3 } s = { .a = 1 }; enum { A = 1, B } e;",
        "if (n) n = 1; else if (n > 1) (n)++; else do n--; while (n); while (n) f(n); for (;;) break;",
        "switch (n) { case 1 ... 3: n = n ?: 2; default: ; } again: n = ({ int a = n; a; }); goto again;",
        "int a __attribute__((aligned(4),)) = 1; __attribute__((opencl_unroll_hint(2))) for (; n; n--) {}",
        "printf(\"a\" \"b\"); __asm__ volatile(\"\" : \"=r\"(n) :: \"memory\"); typeof(n) m = _Generic(n, default: 1);",
        "int * __VENDOR_RESTRICT\nn = 0; __VENDOR_LOOP(i, , ;) out[0] = 1; __VENDOR_UNROLL for (;;) {}",
        "int (^twice)(int) = ^int (int v) { return 2 * v; }; n = (int[]){ 1, 2 }[n];",
        "typedef int n_t; { int n_t = 1; n = n_t * n; } n_t m; float length = 1; uint half_ = 2;",
    ] {
        assert_eq!(first_error(&in_kernel(statements)), None, "{statements}");
    }
    for source in [
        "extern global Particle PARTICLES[]; __device__ int n; int old(a) int a; { return a; }",
        "struct S { int a; } const make(void); struct T { int a; } typedef T; void f(int a[*], int *, ...);",
        "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(read_only pipe int p, Particle q) {}",
        "#if !defined cl_khr_fp64 || __OPENCL_VERSION__ != CL_VERSION_1_2 || __has_builtin(x)\n#error\n#endif",
    ] {
        assert_eq!(first_error(source), None, "{source}");
    }
}
