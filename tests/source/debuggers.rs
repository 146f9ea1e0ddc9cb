//! With `-g`, the driver's compiler is told the user's files and lines.

use support::*;
use symbols_runtime::{ErrorKind, Passing, device_symbol};

#[device_symbol(constant)]
static DEBUGGED_STEP: i32;

/// The file and line that the `#line` before the first line with these words gives.
fn place_of<'a>(text: &'a str, words: &str) -> &'a str {
    let before = &text[..text.find(words).unwrap()];
    let (_, directive) = before.rsplit_once("#line ").unwrap();
    assert_eq!(directive.matches('\n').count(), 1, "{directive}");
    directive.lines().next().unwrap()
}

#[test]
fn each_line_says_where_it_came_from() {
    let rt = runtime();
    let source = "#include \"a b.h\"\r\n\r\n/* Two\r\nlines */ kernel void k(global int *out) {\r\n  set(out);\r\n\r\n  \
                  out[1] = DEBUGGED_STEP +\r\n    81;\r\n}";
    let header =
        "#define TWICE(x) \\\n ((x) + \\\n (x))\nvoid set(int *to) {\n  *to = TWICE(17);\n}";
    let builder = rt.program(source).header("a b.h", header).options("-g");
    let program = builder
        .passing("DEBUGGED_STEP", Passing::Frozen)
        .build()
        .unwrap();
    let text = program.expanded_source();
    assert_eq!(place_of(text, "17"), "5 \"a b.h\"");
    assert_eq!(place_of(text, "set(out"), "5 \"<source>\"");
    assert_eq!(place_of(text, "81;"), "8 \"<source>\"");

    // A slice and a frozen symbol each make a variant of the text.
    let out = rt.zeros::<i32>(3).unwrap();
    rt.memcpy_to_symbol(&DEBUGGED_STEP, &1).unwrap();
    launch(&program, "k", 1, &out.slice(1..).unwrap());
    assert_eq!(rt.download(&out).unwrap(), [0, 34, 82]);

    let cuda = "template <class T>\n__device__ T more(T x) {\n  return x + 17;\n}\n__global__ void k(int *out) {\n  *out = more(81);\n}";
    let program = rt.program(cuda).options("-g -x cuda").build().unwrap();
    assert_eq!(
        place_of(program.expanded_source(), "+ 17"),
        "3 \"<source>\""
    );
    assert_eq!(
        place_of(program.expanded_source(), "(81)"),
        "6 \"<source>\""
    );
}

#[test]
fn the_drivers_messages_keep_their_places() {
    let source = "\n\n__device__ int n;\nkernel void k() {\n  n = missing;\n}";
    let built = runtime().program(source).options("-g").build();
    assert_error(built, ErrorKind::Build, &["<source>:5:7", "missing"]);
}
