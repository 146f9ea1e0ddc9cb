//! Input just under each limit works, and input past it gets a clear error, on a 2 MB stack.

use std::time::Duration;

use support::front_end::{Input, input};
use symbols_source::Source;
use symbols_source::limits::*;

/// The long inputs take a second or so, and would take many minutes if the time were quadratic.
const DEADLINE: Duration = Duration::from_secs(120);
const MANY: usize = 50_000;

fn bounded(test: impl FnOnce() + Send + 'static) {
    let (done, wait) = std::sync::mpsc::channel::<()>();
    let run = move || {
        let _signals_when_dropped = done;
        test();
    };
    let thread = std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(run)
        .unwrap();
    assert_eq!(
        wait.recv_timeout(DEADLINE),
        Err(std::sync::mpsc::RecvTimeoutError::Disconnected),
        "it is too slow"
    );
    thread.join().unwrap();
}

/// Repeats the parts of `shape` between `«` and `»`. In them, `§` is the count so far and `¶` is one more.
fn repeat(shape: &str, count: usize) -> String {
    let copy = |part: &str, index: usize| {
        part.replace('§', &index.to_string())
            .replace('¶', &(index + 1).to_string())
    };
    let parts = shape.split(['«', '»']).enumerate();
    parts
        .map(|(at, part)| {
            if at % 2 == 0 {
                part.into()
            } else {
                (0..count)
                    .map(|index| copy(part, index))
                    .collect::<String>()
            }
        })
        .collect()
}

/// Asserts that a use of a symbol after `source` is still found.
#[track_caller]
fn works(source: &str) {
    let result = input(&format!("{source}\nint last(void) {{ return ZERO; }}")).translate();
    let text = result.unwrap_or_else(|errors| panic!("{}", errors[0])).text;
    assert!(text.contains("->ZERO"), "{source:.80}");
}

#[test]
fn nesting() {
    // With the levels that one repetition takes.
    let shapes = [
        ("int f() { return «(»N«)»; }", 1),
        ("int f() { return «a[»N«]»; }", 1),
        ("int g(int v) { return N; } int f() { return «g(»N«)»; }", 1),
        ("void f() «{»N++;«}»", 1),
        ("void f() { int a[] = «{»N«}»; }", 1),
        ("void f() { «if (N) »N++; }", 1),
        ("void f() { «if (N) {»N++;«}» }", 1),
        ("void f() { «do »N++;« while (N);» }", 1),
        ("void f() { «({»N;«});» }", 1),
        ("void f() { «({ int a = »N;«});» }", 1),
        ("void f() { «^{»N;«};» }", 2),
        ("int «(»a«)»;", 1),
        ("typedef int «*»a;", 1),
        ("int a«[1]»;", 1),
        ("void f(«void g(»int«)»);", 1),
        ("«struct { »int a;« } a;»", 1),
        ("struct s0 { int a; }; «struct s¶ { struct s§ a; };»", 1),
        ("typedef int t0; «typedef t§ *t¶;»", 1),
        ("«typeof(»int«)» a;", 2),
        ("typedef int a[«sizeof(int[»1«])»];", 2),
        ("typedef int a[«sizeof(struct { int a[»1«]; })»];", 3),
        ("typedef int a[«sizeof(enum { e = »1« })»];", 2),
        (
            "typedef «int __attribute__((aligned(sizeof(»int«))))» a;",
            4,
        ),
        ("void f() «{»int a[«(»1«)»];«}»", 1),
        ("void f() «{»int a[«-(1 + »1«)»];«}»", 1),
        ("#define f(v) v\nint «f(»a«)»;", 1),
        ("#define f(v) v\n#if «f(»«(»1«)»«)»\n#endif", 1),
        (
            "#define f0(v) v\n«#define f¶(v) f0(f§(v))\n»«#undef top\n#define top f§\n»int top(a);",
            1,
        ),
        ("#if «(»1«)»\n#endif", 1),
        ("#if «!»1\n#endif", 1),
        ("#if «0 ? 0 : »1\n#endif", 1),
    ];
    bounded(move || {
        for (shape, levels) in shapes {
            println!("{shape}");
            works(&repeat(shape, (NESTING - 4) / levels));
            for count in [NESTING + 4, 4 * NESTING] {
                input(&repeat(shape, count))
                    .fails(&format!("nested deeper than the limit of {NESTING}"));
            }
        }
    });
}

macro_rules! unlimited {
    ($($name:ident: $shape:literal,)*) => {$(
        #[test]
        fn $name() {
            bounded(|| works(&repeat($shape, MANY)));
        }
    )*};
}

unlimited! {
    else_ifs: "void f() { «if (N == §) N++; else »N--; }",
    cases_and_labels: "void f() { switch (N) { «case §: l§: »N++; } }",
    loops_without_braces: "void f() { «for (int i;;) »N++; }",
    operators: "int f() { const int a = «-»1, b = «1 ? 1 : »1; return «sizeof »a + «(int)»N« + N»; }",
    call_chain: "int f0() { return N; } «int f¶() { return f§(); }»",
    kernels: "«kernel void k§(int a) { N = a; }»",
    parameters: "int f(«int a§, »int z) { return N; } int g() { return f(«N, »N); }",
    structs_that_point_to_the_last: "struct s0 { int a; }; «struct s¶ { struct s§ *p; };»",
    members_with_long_specifiers: "struct s { «const »int «m§, »z; };",
    attributed_typedefs: "typedef int t0; «typedef t§ t¶ __attribute__((mode(SI)));»",
    local_externs: "void f() { «extern constant int e§;» }",
    enumerators: "enum { e0, «e¶ = e§ + 1, » };",
    macro_chain: "«#define m§ m¶\n»int m0;",
    macro_parameters: "#define f(«p§, »z) «p§ + »z\nconstant int a = f(«1, »1);",
    nested_conditionals: "«#if 1\n»«#if 0\n»«#endif\n#endif\n»",
    elifs_on_unknown_names: "#if 0\n«#elif defined U§\n»#endif",
    splices_and_line_numbers: "constant int a[] = { «__LINE__, \\\n» };",
}

/// A macro `m` that gives 2 to the power of `doublings` copies of `text`.
fn bomb(text: &str, doublings: usize) -> String {
    format!(
        "#define m0 {text}\n{}#define m m{doublings}\n",
        repeat("«#define m¶ m§ m§\n»", doublings)
    )
}

#[test]
fn expansion_tokens() {
    bounded(|| {
        // The tokens are dropped after they are counted, which keeps the test small.
        let discarded = |doublings| {
            let calls = bomb(&format!("drop({})", "+ ".repeat(1000)), doublings);
            format!("#define drop(v)\n{calls}m")
        };
        works(&discarded(EXPANSION_TOKENS.ilog2() as usize - 11));
        input(&discarded(60)).fails(" tokens");
    });
}

#[test]
fn expansion_to_nothing_counts_too() {
    bounded(|| drop(input(&(bomb("", 60) + "m")).fails("macro expansion passes the limit")));
}

#[test]
fn expansion_bytes() {
    bounded(|| {
        let string = format!("\"{}\"", "x".repeat(1_000_000));
        let text = input(&(bomb(&string, EXPANSION_BYTES.ilog2() as usize - 20) + "m"))
            .expand()
            .unwrap();
        assert!(text.len() > EXPANSION_BYTES / 10 * 9);
        input(&(bomb(&string, 60) + "m")).fails(" bytes");
    });
}

#[test]
fn text_that_doubles_counts() {
    bounded(|| {
        let nested = repeat("«f(»x«)»", 60);
        input(&format!("#define g(v) v ## v\n#define f(v) g(v)\n{nested}")).fails(" bytes");
    });
}

#[test]
fn long_file_names_count() {
    let source = format!(
        "#line 1 \"{}\"\n{}",
        "x".repeat(100_000),
        "__FILE__ ".repeat(MANY)
    );
    bounded(move || drop(input(&source).fails(" bytes")));
}

#[test]
fn include_depth() {
    bounded(|| {
        let chain = |depth: usize| {
            let add = |input: Input, at| {
                input.header(&format!("{at}.h"), &format!("#include <{}.h>", at + 1))
            };
            (1..depth)
                .fold(input("#include <1.h>"), add)
                .header(&format!("{depth}.h"), "end")
        };
        chain(INCLUDE_DEPTH).gives("end");
        chain(INCLUDE_DEPTH + 1).fails("does a header include itself?");
    });
}

#[test]
fn includes_of_a_guarded_header_are_cheap_and_counted() {
    bounded(|| {
        let header = format!(
            "#ifndef A_H\n#define A_H\nonce\n#if 0\n{}\n#endif\n#endif",
            "x ".repeat(MANY)
        );
        let including = |count| input(&"#include <a.h>\n".repeat(count)).header("a.h", &header);
        including(INCLUDES).gives("once");
        including(INCLUDES + 1).fails(&format!("more includes than the limit of {INCLUDES}"));
    });
}

#[test]
fn headers_that_include_themselves_twice() {
    bounded(|| {
        let header = "#if __INCLUDE_LEVEL__ < 60\n#include <a.h>\n#include <a.h>\n#endif";
        input("#include <a.h>")
            .header("a.h", header)
            .fails("more includes than the limit");
    });
}

#[test]
fn rereading() {
    bounded(|| {
        let header = format!("/*{}*/", " ".repeat((1 << 16) - 4));
        let including = |count| input(&"#include <a.h>\n".repeat(count)).header("a.h", &header);
        including(REREAD_BYTES >> 16).gives("");
        including(REREAD_BYTES >> 15).fails("does one lack an include guard?");
    });
}

#[test]
fn source_size() {
    bounded(|| {
        let message = format!("larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        let comment = format!("//{}", " ".repeat(SOURCE_BYTES - 100));
        let including =
            |rest: &str| input(&format!("#include <a.h>\n{rest}")).header("a.h", &comment);
        including("end").gives("end");
        including(&" ".repeat(100)).fails(&message);

        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(SOURCE_BYTES as u64 + 1).unwrap();
        assert!(
            Source::read(file.path())
                .unwrap_err()
                .to_string()
                .contains(&message)
        );
    });
}

#[test]
fn errors_and_warnings_are_capped_and_short() {
    bounded(|| {
        for shape in ["«@ »", "«#error\n»", "void f() { «TABLE[0] = 1; »}"] {
            let errors = input(&repeat(shape, MANY)).fails("error");
            assert_eq!(errors.len(), ERRORS);
            assert!(errors.iter().all(|error| error.to_string().len() < 1000));
        }
        assert_eq!(
            input(&"#warning\n".repeat(MANY))
                .translate()
                .unwrap()
                .warnings
                .len(),
            WARNINGS
        );
    });
}
