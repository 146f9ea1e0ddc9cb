//! Macro expansion, conditionals and pragmas.

use support::front_end::input;

/// Each case is the text after `definitions`, and what it expands to.
#[track_caller]
fn check(definitions: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        input(&format!("{definitions}\n{text}")).gives(expected);
    }
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check(
        "#define a a + b\n#define b a * b",
        &[("a", "a + a * b"), ("b", "a + b * b")],
    );
    check("#define f(v) f(v + 1)", &[("f(f(0))", "f(f(0 + 1) + 1)")]);
}

#[test]
fn a_blocked_name_stays_blocked_when_it_is_read_again() {
    check(
        "#define grow grow + 1\n#define same(v) v",
        &[("same(same(grow))", "grow + 1")],
    );
    check("#define same(v) v", &[("same(same)(1)", "same(1)")]);
    check(
        "#define same(v) v\n#define open same(open",
        &[("open)", "open")],
    );
}

#[test]
fn rescanning_takes_in_the_text_after_the_call() {
    check(
        "#define twice(v) v v\n#define alias twice",
        &[
            ("alias(1)", "1 1"),
            ("alias\n(1)", "1 1"),
            ("alias;", "twice;"),
        ],
    );
    check(
        "#define add(a, b) a + b\n#define start add(1,",
        &[("start 2)", "1 + 2")],
    );
    check(
        "#define ping(v) v pong\n#define pong(v) v ping",
        &[("ping(1)(2)(3)", "1 2 3 pong")],
    );
}

#[test]
fn a_deferred_call_needs_one_more_scan() {
    let definitions =
        "#define NOTHING\n#define one() 1\n#define later one NOTHING ()\n#define scan(v) v";
    check(definitions, &[("later", "one ()"), ("scan(later)", "1")]);
}

#[test]
fn arguments_are_split_before_they_are_expanded() {
    let definitions = "#define PAIR 1, 2\n#define second(a, b) b\n#define apply(v) second(v)";
    check(
        definitions,
        &[
            ("second(PAIR, 3)", "3"),
            ("apply(PAIR)", "2"),
            ("second((1, 2), (3, 4))", "(3, 4)"),
        ],
    );
    check(
        definitions,
        &[
            ("second(second(0), 5)", "5"),
            ("second(1,\n#if 0\n2\n#else\n3\n#endif\n)", "3"),
        ],
    );
}

#[test]
fn pasting_takes_arguments_as_written_and_rescans_the_result() {
    let definitions =
        "#define raw(a, b) a ## b\n#define join(a, b) raw(a, b)\n#define W 4\n#define float4 wide";
    check(
        definitions,
        &[
            ("raw(float, W)", "floatW"),
            ("join(float, W)", "wide"),
            ("raw(x y, z w)", "x yz w"),
        ],
    );
    check(
        definitions,
        &[
            ("raw(<<, =)", "<<="),
            ("raw(1e, +)", "1e+"),
            ("raw(., 5f)", ".5f"),
            ("raw(L, 'a')", "L'a'"),
        ],
    );
}

#[test]
fn empty_arguments_vanish_from_a_paste() {
    let cases = [
        ("t(1,,3)", "[13]"),
        ("t(,2,)", "[2]"),
        ("t(,,3)", "[3]"),
        ("t(,,)", "[]"),
    ];
    check("#define t(a, b, c) [a ## b ## c]", &cases);
    check("#define t(a, b) x a ## b", &[("t(,y)", "x y")]);
}

#[test]
fn operators_that_expansion_makes_are_plain_tokens() {
    let definitions =
        "#define quote(v) #v\n#define show(v) quote(v)\n#define BOTH # ## #\n#define same(v) v";
    check(
        definitions,
        &[
            ("show(a BOTH b)", r#""a ## b""#),
            ("show(same(a ## b))", r#""a ## b""#),
        ],
    );
}

#[test]
fn stringifying_escapes_literals_and_keeps_single_spaces() {
    check(
        "#define q(v) #v",
        &[
            ("q(  a/**/+\n b-c )", r#""a + b-c""#),
            ("q()", r#""""#),
            ("q(a\\n)", r#""a\n""#),
        ],
    );
    check(
        "#define q(v) #v",
        &[(r#"q("a\n" '"')"#, r#""\"a\\n\" '\"'""#)],
    );
}

#[test]
fn empty_arguments_leave_the_spaces_that_clang_leaves() {
    let definitions =
        "#define quote(v) #v\n#define show(v) quote(v)\n#define lead(v) v x\n#define trail(v) x v";
    check(
        definitions,
        &[
            ("show([lead()])", r#""[x]""#),
            ("show([trail()])", r#""[x ]""#),
        ],
    );
}

#[test]
fn neighbours_do_not_join_in_the_output() {
    let cases = [
        ("-same(-)1", "- -1"),
        ("same(a)same(b)", "a b"),
        ("same(/)*p", "/ *p"),
        ("same(0xe)+1", "0xe +1"),
    ];
    check("#define same(v) v", &cases);
}

#[test]
fn variadics() {
    check(
        "#define f(a, ...) a(__VA_ARGS__) #__VA_ARGS__",
        &[("f(g, 1, 2)", r#"g(1, 2) "1, 2""#), ("f(g)", r#"g() """#)],
    );
    check("#define f(rest...) g(rest)", &[("f(1, 2)", "g(1, 2)")]);
    check(
        "#define f(a, ...) g(a, ## __VA_ARGS__)",
        &[("f(1)", "g(1)"), ("f(1,)", "g(1,)"), ("f(1,2)", "g(1,2)")],
    );
    let cases = [("f()", "g()"), ("f(NOTHING)", "g()"), ("f(1)", "g(0,1)")];
    check(
        "#define NOTHING\n#define f(...) g(__VA_OPT__(0,)__VA_ARGS__)",
        &cases,
    );
}

#[test]
fn lines_and_files() {
    check(
        "#define HERE __LINE__",
        &[
            ("HERE\n\nHERE", "2 4"),
            ("a \\\n__LINE__", "a 3"),
            ("/*\n*/ __LINE__", "3"),
        ],
    );
    input("__FILE__\n#line 70 \"other.cl\"\n__FILE__ __LINE__").gives(r#""main.cl" "other.cl" 70"#);
    input("#include \"d/a.h\"\n__LINE__")
        .header(
            "d/a.h",
            "\n\n__FILE__ __LINE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__",
        )
        .gives(r#""d/a.h" 3 "a.h" "main.cl" 1 2"#);
    check(
        "#define twice(v) v v",
        &[("twice(__COUNTER__) __COUNTER__", "0 0 1")],
    );
}

#[test]
fn splices_trigraphs_and_digraphs() {
    input("#def\\\nine A 1 \\  \n+ 2\nA // hidden \\\nA").gives("1 + 2");
    input("??=define A(v) v??(0??)\n%:define B(v) v %:%: 1<:0:>\nA(a) B(b)").gives("a[0] b1[0]");
}

#[test]
fn conditions_follow_c() {
    let true_ones = "1 + 2 * 3 == 7; -1 < 0; -1 > 0u; (1 ? -1 : 0u) > 0; -7 / 2 == -3; 1 || 1 / 0; !(0 && 1 % 0); \
        'a' == 97; '\\377' < 0; 0x10 + 010 + 0b1 == 25; 1L << 40 > 0; -8 >> 1 == -4; !UNKNOWN; true; defined A; \
        defined(A) && !defined B; HAS_A; defined __has_include";
    for condition in true_ones.split("; ") {
        input(&format!("#define A 0\n#define HAS_A defined(A)\n#if {condition}\nyes\n#else\n{condition}\n#endif"))
            .gives("yes");
    }
}

#[test]
fn skipped_groups_may_hold_anything() {
    input(
        "#if 0\nit's @\n#nonsense\n#if 1 / 0\n#else\n#endif\n/*\n#endif\n*/\n#elif 1\na\n#elif 1 / 0\n#else\nb\n#endif",
    )
    .gives("a");
    input("#define A\n#if 0\n#elifndef A\na\n#elifdef A\nb\n#endif").gives("b");
}

#[test]
fn pragmas_reach_the_driver_in_place() {
    let definitions = "#define COUNT 4\n#define enable no\n#define DO(v) _Pragma(#v)";
    check(
        definitions,
        &[
            ("a DO(unroll COUNT) b", "a #pragma unroll 4 b"),
            ("#pragma unroll COUNT", "#pragma unroll 4"),
        ],
    );
    check(
        definitions,
        &[(
            "#pragma OPENCL EXTENSION all : enable",
            "#pragma OPENCL EXTENSION all : enable",
        )],
    );
    check(
        definitions,
        &[(
            r#"_Pragma("message(\"a\\n\")")"#,
            r#"#pragma message("a\n")"#,
        )],
    );
    assert_eq!(
        input("a _Pragma(\"unroll\") b").expand().unwrap(),
        "a\n#pragma unroll\nb\n"
    );
}

#[test]
fn a_pushed_macro_comes_back() {
    let text =
        input("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA")
            .expand()
            .unwrap();
    assert_eq!(
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .collect::<Vec<_>>(),
        ["A", "1"]
    );
}

#[test]
fn options_define_and_undefine_in_order() {
    input("A B C f(2)")
        .options("-DA -D B=x=y -DC= -Df(v)=v*v")
        .gives("1 x=y 2*2");
    input("A B C D")
        .options(r#"-D "A=1 + 2" -DB=\"b\" -D 'C="c d"' -DD=','"#)
        .gives(r#"1 + 2 "b" "c d" ','"#);
    input("A B")
        .options("-DA=1 -UA -UB -DB=2")
        .gives("#undef A #undef B A 2");
}

#[test]
fn driver_macros_decide_conditions_but_stay_in_code() {
    let with_driver = |text| {
        input(text)
            .driver_macro("__V__", "120")
            .driver_macro("__has_builtin(b)", "1")
    };
    with_driver("#if __V__ == 120 && __has_builtin(b)\n__V__\n#endif").gives("__V__");
    with_driver("#undef __V__\n#ifndef __V__\ngone\n#endif").gives("#undef __V__ gone");
    with_driver("#define raw(a) #a v ## a\n#define cooked(a) raw(a)\nraw(__V__) cooked(__V__)")
        .gives(r#""__V__" v__V__ "120" v120"#);
}
