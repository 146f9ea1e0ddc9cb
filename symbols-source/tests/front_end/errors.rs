//! Each message of the preprocessor and the parser, with its place.

use support::front_end::input;
use symbols_source::{Driver, DriverMacros, Options, Probe, Source, expand};

#[test]
fn each_mistake_has_a_message_at_its_place() {
    let cases = [
        ("a /* b", "1:3: error: this comment is never closed"),
        ("a \"b", "1:3: error: this quote is never closed"),
        ("a @", "1:3: error: stray `@`"),
        ("a # b", "1:3: error: stray `#`"),
        ("a\0", "1:2: error: the source contains a NUL"),
        ("#defin A", "1:2: error: unknown directive `#defin`"),
        ("#error too old", "1:2: error: #error too old"),
        ("#line x", "1:2: error: `#line` needs a line number"),
        ("_Pragma(once)", "1:1: error: `_Pragma` takes one string"),
        ("#define 1", "1:9: error: expected the name of a macro"),
        ("#undef defined", "1:8: error: expected the name of a macro"),
        (
            "#define f(a",
            "1:9: error: the macro's parameter list has no `)`",
        ),
        (
            "#define f(..., a)",
            "1:9: error: `...` must be the macro's last parameter",
        ),
        ("#define f(1)", "1:11: error: expected a parameter name"),
        (
            "#define f(a, a)",
            "1:14: error: the macro has two parameters with this name",
        ),
        (
            "#define f a ##",
            "1:13: error: `##` cannot be at either end",
        ),
        (
            "#define f(a) #b",
            "1:14: error: `#` must be followed by a parameter",
        ),
        (
            "#define f(...) __VA_OPT__",
            "1:16: error: `__VA_OPT__` needs a list",
        ),
        (
            "#define f(a)\nf(1",
            "2:1: error: the call of the macro `f` has no `)`",
        ),
        (
            "#define f(a, b)\nf(1)",
            "2:1: error: the macro `f` takes 2 arguments, but was given 1",
        ),
        (
            "#define f(a)\nf(1, 2)",
            "2:1: error: the macro `f` takes 1 argument, but was given 2",
        ),
        (
            "#define f(a, b, ...)\nf(1)",
            "2:1: error: the macro `f` takes at least 2 arguments",
        ),
        (
            "#define f(a) a ## +\nf(x)",
            "2:1: error: pasting `x` and `+` does not give one token",
        ),
        (
            "#define f(a) #a\nf(\\)",
            "2:1: error: `#` gives \"\\\", which is not a string",
        ),
        ("\n#if 1", "2:2: error: this conditional has no `#endif`"),
        ("\n#if 0", "2:2: error: this conditional has no `#endif`"),
        ("#endif", "1:2: error: this directive has no `#if`"),
        (
            "#if 1\n#else\n#elif 1\n#endif",
            "3:2: error: this branch comes after the `#else`",
        ),
        (
            "#if",
            "1:2: error: expected an integer in the condition, but found the end of the line",
        ),
        (
            "#if 1.5",
            "1:5: error: expected an integer in the condition, but found `1.5`",
        ),
        ("#if 1 2", "1:7: error: expected an operator"),
        ("#if (1", "error: expected `)`"),
        ("#if 1 ? 2", "error: expected `:`"),
        ("#if 1 / 0", "1:7: error: division by zero"),
        (
            "#if f(1)",
            "1:5: error: the condition calls `f`, which is not a macro",
        ),
        (
            "#if defined(1)",
            "1:5: error: `defined` takes the name of one macro",
        ),
        (
            "#if __has_include",
            "1:5: error: `__has_include` needs an operand in parentheses",
        ),
        ("#include absent", "1:2: error: expected a header name"),
        (
            "#include <absent.h>",
            "1:2: error: cannot find the header <absent.h>",
        ),
        (
            "#define f(a)\nf(\n#include <a.h>\n)",
            "3:2: error: `#include` cannot be inside the arguments",
        ),
        ("void f() { (; }", "1:12: error: this `(` is never closed"),
        ("void f() {", "1:10: error: this `{` is never closed"),
        ("int a];", "1:6: error: this `]` closes nothing"),
    ];
    for (source, message) in cases {
        input(source).fails(message);
    }
}

#[test]
fn a_message_shows_the_line_as_written() {
    let errors = input("#include <a.h>")
        .header("a.h", "int \\\n\t/* é */ @;")
        .fails("stray");
    assert_eq!(
        errors[0].to_string(),
        "a.h:2:10: error: stray `@` in the source\n 2 | \t/* é */ @;\n   | \t        ^"
    );
    input("")
        .options("-D1=2")
        .fails("<build options>:1:1: error: expected the name of a macro");
}

#[test]
fn warnings_follow_the_options() {
    let source = "#define A 1\n#define A  1\n#define A 2\n#warning careful\n#pragma odd '";
    let warnings = input(source).translate().unwrap().warnings;
    let messages: Vec<_> = warnings.iter().map(|warning| &warning.message).collect();
    let expected = [
        "the macro `A` is redefined",
        "#warning careful",
        "this pragma is ignored: this quote is never closed",
    ];
    assert_eq!(messages, expected);
    assert_eq!(
        input(source).options("-w").translate().unwrap().warnings,
        []
    );
    assert_eq!(
        input(source)
            .options("-Werror")
            .fails("3:9: error: the macro `A` is redefined")
            .len(),
        3
    );
}

#[test]
fn an_error_behind_a_wrong_guess_is_not_reported() {
    input("#ifndef cl_khr_fp64\n#error no doubles\n#include <absent.h>\n#endif\nok")
        .driver_macro("cl_khr_fp64", "1")
        .gives("ok");
}

#[test]
fn a_failed_probe_names_the_macro_and_the_cause() {
    struct Broken(DriverMacros);

    impl Driver for Broken {
        fn macros(&self) -> &DriverMacros {
            &self.0
        }

        fn ask(&mut self, _: Probe<'_>) -> Result<(), String> {
            Err("no compiler".into())
        }
    }

    let source = Source::new("main.cl", "#if FIRST || SECOND\n#endif");
    let errors = expand(
        &source,
        &[],
        &Options::default(),
        &mut Broken(DriverMacros::new()),
    )
    .unwrap_err();
    assert_eq!(
        errors[0].message,
        "cannot ask the driver for the value of `FIRST`: no compiler"
    );
}

#[test]
fn constructs_that_cannot_reach_a_symbol_say_so() {
    let enqueued = "a block passed to `enqueue_kernel` cannot reach device symbols";
    let cases = [
        (
            "kernel void k() { enqueue_kernel(q, 0, r, ^{ N = 1; }); }",
            enqueued,
        ),
        (
            "void f() { N = 1; } kernel void k() { void (^b)(void) = ^{ f(); }; enqueue_kernel(q, 0, r, b); }",
            enqueued,
        ),
        (
            "int (^b)(int) = ^int (int v) { return v + N; };",
            "a block at file scope cannot reach device symbols",
        ),
        (
            "int f() { return N; } void g() { h(&f); }",
            "`f` cannot reach device symbols through a pointer",
        ),
        (
            "typedef int F(void); F f; int f(void) { return N; }",
            "`f` cannot reach device symbols if a typedef",
        ),
        (
            "__attribute__((overloadable)) int min(Pair p) { return N; }",
            "this overload of the built-in `min`",
        ),
        (
            "constant int copy = N;",
            "`N` has no value or address until a kernel runs",
        ),
    ];
    for (source, message) in cases {
        input(source).fails(message);
    }
}

#[test]
fn other_blocks_are_scoped_like_functions() {
    let uses = |body: &str| {
        input(&format!("kernel void k(int a) {{ {body} }}"))
            .text()
            .matches("->N")
            .count()
    };
    assert_eq!(uses("int (^b)(void) = ^{ return N; }; b();"), 1);
    assert_eq!(uses("int (^b)(int) = ^(int N) { return N; }; b(N);"), 1);
    assert_eq!(uses("a = a ^ (N); a = a ^ N;"), 2);
    assert_eq!(
        uses("int copy = N; enqueue_kernel(q, 0, r, ^{ int N = copy; N++; });"),
        1
    );
}
