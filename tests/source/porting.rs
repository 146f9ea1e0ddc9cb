//! Declarations as people write them in C libraries and in CUDA.

use support::*;
use symbols_runtime::ErrorKind::Build;
use symbols_runtime::{Diagnostic, Program, Result, Runtime};

const LIFT: &str = "-symbols-global-constants";

fn source(declarations: &str, body: &str) -> String {
    format!("{declarations}\nkernel void k(global int *out) {{ int one = *out + 1; {body}; }}")
}

/// Asserts what `body` stores, and that there is no warning, with the tables lifted and not.
#[track_caller]
fn check(declarations: &str, body: &str, want: i32) {
    let rt = runtime();
    for options in ["", LIFT] {
        let program = rt
            .program(&source(declarations, body))
            .options(options)
            .build();
        let program = program.unwrap_or_else(|error| panic!("{options}: {error}"));
        assert_eq!(output::<i32>(&rt, &program, "k", 1), [want], "{options}");
        assert_eq!(program.warnings(), [], "{options}");
    }
}

#[test]
fn plain_pointers_reach_c_tables() {
    let library = "
        static const int a[] = { 1, 2, 3 }, b[2][2] = { 4, 5, 6, 7 };
        static const int *const rows[] = { a, b[1] };
        static int sum(const int *, int);
        static int at(const int p[], int i) { return p[i]; }
        static int sum(const int *p, int n) { const int *q, *end = p + n; int t = 0; for (q = p; q < end;) t += at(q++, 0); return t; }
        static const int *row(int i) { return i < 0 ? 0 : rows[i]; }
        static int own(const int *p) { return *p; }";
    check(
        library,
        "const int *r = row(one); *out = sum(a, 3) + sum(&b[0][1], 1) + 10 * r[1] + own(&one)",
        82,
    );
}

#[test]
fn plain_pointers_reach_cuda_variables() {
    let cuda = "
        __device__ float data[4] = { 1, 2, 3, 4 }; __constant__ const float scale[] = { 10 };
        static __device__ inline void twice(float *__restrict__ p) { *p *= 2; }
        __device__ float *slot(int i) { return &data[i]; }
        __device__ float first(const float *p) { return p[0]; }";
    check(
        cuda,
        "twice(slot(one)); twice(data + 1); *out = first(scale) + first(&data[1])",
        18,
    );
}

#[test]
fn a_helper_takes_a_plain_pointer_to_any_space() {
    check(
        "__device__ int n = 4; int get(int *p) { return *p; }",
        "*out = get(&n) + get(&one)",
        5,
    );
}

#[test]
fn cuda_declarations() {
    let cuda =
        "extern __device__ int late[];\r\n__device__ volatile int flag = 1, grid[2][2] = { { 2 }, \\\r\n{ 3 } };\r
        __device__ __constant__ unsigned mask = ~0u; typedef global int Shared; Shared total = 4;\r
        __device__ inline int next(void) { static __device__ int calls; static int more = 5; return ++calls + more; }\r
        __device__ bool ready = true; __device__ int late[] = { 6, 7 };\r";
    check(
        cuda,
        "*out = flag + grid[one][0] + (mask >> 31) + total + next() + ready + late[one]",
        23,
    );
    assert_error(
        runtime().build("__device__ unsigned long long n;"),
        Build,
        &["`long` has 64 bits"],
    );
}

#[test]
fn named_numbers_serve_as_lengths_and_labels() {
    let library = "static const int N = 2;
        int f(int i) { static const int M = N + 1; static const short t[] = { 7, 8 }; int a[M]; a[0] = t[i]; return a[0] + sizeof a; }";
    check(library, "int a[N]; *out = f(one) + sizeof a", 28);
}

#[test]
fn typedefs_carry_address_spaces_and_text() {
    let library = "typedef __constant int Fixed; typedef char s8; typedef sampler_t Sampler;
        Fixed t[] = { 1, 2 }; const __constant int u[] = { 3 }; __constant s8 small[] = { 4, 5 };
        __constant Sampler sampler = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_FALSE;
        int at(Fixed *p) { return p[1]; } int first(__constant const int *p) { return *p; }
        int byte(__constant s8 *p) { return *p; }";
    check(
        library,
        "*out = at(t) + first(u) + byte(small + one) + byte(\"\\1\")",
        11,
    );
}

#[test]
fn a_string_that_fills_an_array_does_not_pin_text() {
    let library =
        "__constant struct { char name[4]; int n; } units[] = { { \"ab\", 1 }, { \"cde\", 2 } };
        int length(__constant char *s) { int n = 0; while (s[n]) n++; return n; }";
    check(
        library,
        "if (one > 1) printf(\"%d\", one); *out = length(units[one].name)",
        3,
    );
}

#[test]
fn stored_pointers_are_followed_through_lists_and_steps() {
    let library = "typedef struct Node { int value; __constant struct Node *next; } Node;
        __constant Node c = { 3, 0 }, b = { 2, &c }, list[] = { { 1, &b }, { 4, &c } };";
    check(
        library,
        "*out = list[one - 1].next->next->value + !list[one].next->next",
        4,
    );
    check(
        library,
        "__constant Node *p = list; *out = p++->next->value; *out += 10 * p->next->value",
        32,
    );
    let library = "typedef struct { __constant int *values; } Entry; __constant int r[] = { 5, 6 };
        static const Entry entries[] = { { r } }; int get(const Entry *e, int i) { return e->values[i]; }";
    check(library, "*out = get(entries, one)", 6);
    check(
        library,
        "const Entry *e = entries; __constant int *v = e ? e->values : 0; *out = *v",
        5,
    );
}

#[test]
fn a_stored_pointer_is_read_through_any_expression() {
    let tables = "__constant int r[] = { 5 }; __constant int *__constant rows[] = { r }; static const int *const plain[] = { 0 };";
    check(
        tables,
        "__constant void *v = rows; *out = **(__constant int *__constant *)v",
        5,
    );
    check(tables, "*out = *0[rows]", 5);
    check(
        tables,
        "const int *const *t = plain; *out = 1 + (t[0] != 0)",
        1,
    );
}

#[test]
fn long_long_gets_a_warning() {
    let (rt, text) = (
        runtime(),
        source("typedef unsigned long long Wide;", "*out = 1"),
    );
    let warnings = |options| {
        rt.program(&text)
            .options(options)
            .build()
            .unwrap()
            .warnings()
            .to_vec()
    };
    let ours = |warning: &&Diagnostic| warning.message.contains("`long` has 64 bits");
    assert_eq!(
        warnings("")
            .iter()
            .find(ours)
            .and_then(|warning| warning.location.as_ref())
            .unwrap()
            .line,
        1
    );
    assert_eq!(warnings("-w"), []);
}

#[test]
fn long_long_literals_need_no_help_from_the_device() {
    let text = source(
        "__device__ ulong t[] = { 0xfedcba9876543210ULL, -2LL };",
        "*out = (t[0] >> 60) + t[one]",
    );
    let rt = runtime();
    let program = rt.build(&text).unwrap();
    assert!(!program.expanded_source().contains("LL"));
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [13]);
}

/// An OpenCL 2.0 program that needs generic pointers, and whether the driver has those.
fn build_opencl_2(rt: &Runtime) -> (Result<Program>, bool) {
    let build = |declarations, body| {
        rt.program(&source(declarations, body))
            .options("-cl-std=CL2.0")
            .build()
    };
    let program = "const int N = 2; const int t[] = { 3, 4 }; int total = 5; int get(const int *p) { return *p; }";
    let body = "int a[N]; total += get(t + one) + get(&one); *out = total + sizeof a";
    (
        build(program, body),
        build(
            "int get(const int *p) { return *p; }",
            "*out = get(out) + get(&one)",
        )
        .is_ok(),
    )
}

#[test]
fn opencl_2_programs_build_exactly_where_generic_pointers_do() {
    let (built, has_generic_pointers) = build_opencl_2(&runtime());
    assert_eq!(built.is_ok(), has_generic_pointers, "{built:?}");
}

#[test]
fn opencl_2_programs_keep_their_meaning() {
    let rt = runtime();
    if Quirk::NO_GENERIC_POINTERS.affects(&rt) {
        let cause = "cannot run generic pointers";
        assert_error(
            build_opencl_2(&rt).0,
            symbols_runtime::ErrorKind::Build,
            &[cause],
        );
        return;
    }
    let (built, true) = build_opencl_2(&rt) else {
        skip("the device has no generic pointers")
    };
    assert_eq!(output::<i32>(&rt, &built.unwrap(), "k", 1), [18]);
}

#[test]
fn c_that_needs_doubles_is_refused_where_there_are_none() {
    let rt = symbols_runtime::__private::pretend(runtime().device(), |device| {
        device.has_doubles = false
    })
    .unwrap();
    let build = |body: &str, options| {
        let source = format!(
            "double unreached = 0.1; int f(void) {{ {body} }} __kernel void k(__global int *out) {{ *out = f(); }}"
        );
        rt.program(&source).options("-x c").options(options).build()
    };
    let refused = |body, cause| {
        assert_error(
            build(body, ""),
            symbols_runtime::ErrorKind::Build,
            &[cause, "`cl_khr_fp64`", "`k` -> `f`"],
        )
    };
    refused("double d = 3; return d;", "a `double` if");
    refused("return 0.5 * 6;", "a `double` literal");
    for (body, options) in [
        ("return 0.5f * 6;", ""),
        ("return 0.5 * 6;", "-cl-single-precision-constant"),
    ] {
        assert_eq!(
            output::<i32>(&rt, &build(body, options).unwrap(), "k", 1),
            [3]
        );
    }
}

#[test]
fn a_lifted_table_of_an_unnamed_struct_draws_no_warning() {
    let rt = runtime();
    let source =
        "static const struct { const char *name; int n; } rows[] = { { \"a\", 1 }, { \"b\", 2 } };
        __kernel void k(__global int *out) { *out = rows[*out + 1].name[0] + rows[*out].n; }";
    let program = rt
        .program(source)
        .options("-x c -symbols-global-constants")
        .build()
        .unwrap();
    assert_eq!(
        (program.warnings(), output::<i32>(&rt, &program, "k", 1)),
        (&[][..], vec![99])
    );
}
