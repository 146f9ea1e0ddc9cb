//! The preprocessor's work with a real driver: its macros, its pragmas, and the probe.

use std::cell::Cell;

use support::{Quirk, assert_error, in_child_process, ints, output, runtime};
use symbols_runtime::{ErrorKind, Runtime, device_symbol};

#[device_symbol]
static SEVEN: i32 = 7;

/// Whether each condition holds, after `definitions`.
#[track_caller]
fn holds(rt: &Runtime, definitions: &str, options: &str, conditions: &[&str]) -> Vec<bool> {
    let store = |(at, condition)| format!("#if {condition}\nout[{at}] = SEVEN;\n#endif\n");
    let body: String = conditions.iter().enumerate().map(store).collect();
    let source = format!("{definitions}\nkernel void k(global int *out) {{\n{body}}}");
    let program = rt.program(&source).options(options).build().unwrap();
    output::<i32>(rt, &program, "k", conditions.len())
        .into_iter()
        .map(|value| value == 7)
        .collect()
}

#[test]
fn conditionals_see_what_code_sees() {
    let rt = runtime();
    let version = ints(
        &rt,
        "kernel void k(global int *out) { *out = __OPENCL_C_VERSION__; }",
        1,
    )[0];
    let conditions = [
        &format!("__OPENCL_C_VERSION__ == {version}"),
        "CL_VERSION_1_2 == 120 && INT_MAX == 0x7fffffff && INT_MIN < 0",
        "defined M_PI_F && defined CLK_LOCAL_MEM_FENCE",
        "defined NO_DRIVER_HAS_THIS || NO_DRIVER_HAS_THIS",
        "defined SEVEN",
        "defined cl_khr_fp64",
    ];
    let has_doubles = rt.device().has_extension("cl_khr_fp64");
    assert_eq!(
        holds(&rt, "", "", &conditions),
        [true, true, true, false, false, has_doubles]
    );
}

#[test]
fn one_answer_can_lead_to_the_next_question() {
    let definitions = "#ifdef CHAR_BIT\n#define LIMIT SHRT_MAX\n#else\n#error no\n#endif";
    assert_eq!(
        holds(&runtime(), definitions, "", &["LIMIT == 32767"]),
        [true]
    );
}

#[test]
fn has_builtin_asks_the_compiler() {
    let conditions = [
        "__has_builtin(__builtin_expect)",
        "__has_builtin(__builtin_absent)",
        "__has_attribute(aligned)",
    ];
    assert_eq!(holds(&runtime(), "", "", &conditions), [true, false, true]);
}

#[test]
fn options_change_the_answers() {
    let rt = runtime();
    let is_relaxed = !Quirk::DROPS_RELAXED_MATH.affects(&rt);
    for (options, expected) in [
        ("", false),
        ("-cl-fast-relaxed-math", is_relaxed),
        ("", false),
    ] {
        assert_eq!(
            holds(&rt, "", options, &["defined __FAST_RELAXED_MATH__"]),
            [expected],
            "{options:?}"
        );
    }
    assert_eq!(
        holds(&rt, "", "-cl-std=CL1.2", &["__OPENCL_C_VERSION__ == 120"]),
        [true]
    );
}

#[test]
fn driver_macros_are_expanded_before_they_are_quoted_or_pasted() {
    let source = "
        #define RAW_QUOTE(v) #v
        #define QUOTE(v) RAW_QUOTE(v)
        #define RAW_JOIN(a, b) a ## b
        #define JOIN(a, b) RAW_JOIN(a, b)
        int bits8(void) { return SEVEN; }
        int bitsCHAR_BIT(void) { return -SEVEN; }
        kernel void k(global int *out) {
            out[0] = JOIN(bits, CHAR_BIT)();
            out[1] = RAW_JOIN(bits, CHAR_BIT)();
            out[2] = QUOTE(CHAR_BIT)[0];
            out[3] = RAW_QUOTE(CHAR_BIT)[0];
        }";
    assert_eq!(ints(&runtime(), source, 4), [7, -7, '8' as i32, 'C' as i32]);
}

#[test]
fn a_driver_macro_can_be_undefined_and_brought_back() {
    let source = r#"
        #pragma push_macro("CHAR_BIT")
        #undef CHAR_BIT
        #ifndef CHAR_BIT
        int own(void) { int CHAR_BIT = SEVEN; return CHAR_BIT; }
        #endif
        #pragma pop_macro("CHAR_BIT")
        #if CHAR_BIT == 8
        kernel void k(global int *out) { out[0] = own(); out[1] = CHAR_BIT; }
        #endif"#;
    assert_eq!(ints(&runtime(), source, 2), [7, 8]);
    assert_eq!(
        holds(&runtime(), "", "-U CHAR_BIT", &["defined CHAR_BIT"]),
        [false]
    );
}

#[test]
fn unroll_takes_a_macro() {
    let source = r#"
        #define COUNT (2 * 2)
        #define UNROLLED _Pragma("unroll COUNT")
        kernel void k(global int *out) {
            #pragma unroll COUNT
            for (int i = 0; i < 8; i++) out[0] += SEVEN;
            if (SEVEN) UNROLLED for (int i = 0; i < 4; i++) out[1] += SEVEN;
        }"#;
    assert_eq!(ints(&runtime(), source, 2), [56, 28]);
}

/// The statement is compiled but never reached, since not every device can run assembly.
#[test]
fn asm_operands_reach_symbols_and_their_labels_do_not() {
    let source = r#"
        kernel void k(global int *out) {
            int copy = SEVEN;
            if (0) __asm__ volatile("" : [SEVEN] "=r"(copy) : "0"(SEVEN + 1));
            *out = copy;
        }"#;
    let rt = runtime();
    let program = rt.build(source).unwrap();
    assert!(program.expanded_source().contains("[SEVEN]"));
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [7]);
}

#[test]
fn werror_fails_for_the_users_warnings_and_not_for_ours() {
    let rt = runtime();
    let conditions = [
        "CHAR_BIT == 8",
        "__has_builtin(__builtin_expect)",
        "UNKNOWN",
    ];
    assert_eq!(
        holds(&rt, "#define A\n#undef A", "-Werror", &conditions),
        [true, true, false]
    );

    let source = "#warning careful\nkernel void k() {}";
    assert_eq!(
        rt.build(source).unwrap().warnings()[0].message,
        "#warning careful"
    );
    assert_error(
        rt.program(source).options("-Werror").build(),
        ErrorKind::Build,
        &["1:2", "careful"],
    );
}

thread_local!(static PROBES: Cell<usize> = const { Cell::new(0) });

struct ProbeCounter;

impl log::Log for ProbeCounter {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        PROBES.set(
            PROBES.get() + usize::from(record.args().to_string().starts_with("probing the driver")),
        );
    }

    fn flush(&self) {}
}

fn probes(rt: &Runtime, directives: &str) -> usize {
    // Only the first call installs it.
    let _ = log::set_logger(&ProbeCounter);
    log::set_max_level(log::LevelFilter::Debug);
    rt.build(&format!(
        "{directives}\nkernel void k(global float *out) {{ *out = M_PI_F * SEVEN; }}"
    ))
    .unwrap();
    PROBES.take()
}

const THREE_QUESTIONS: &str =
    "#ifdef CHAR_BIT\n#if INT_MAX > 0\n#endif\n#elif defined OTHER\n#endif";

#[test]
fn only_a_new_question_causes_a_probe() {
    let cache = tempfile::tempdir().unwrap();
    if in_child_process(&[("SYMBOLS_CACHE_DIR", cache.path().as_os_str())]) {
        let rt = runtime();
        assert_eq!(
            probes(
                &rt,
                "#define A 1\n#undef B\n#if A && !defined B\n#elif C\n#endif\n#if 0\n#if D\n#endif\n#endif"
            ),
            0
        );
        assert_eq!(probes(&rt, THREE_QUESTIONS), 1);
        assert_eq!(probes(&rt, THREE_QUESTIONS), 0);
        assert_eq!(probes(&runtime(), THREE_QUESTIONS), 0);
        assert_eq!(probes(&rt, "#ifdef ANOTHER\n#endif"), 1);
    }
}

#[test]
fn an_empty_cache_dir_keeps_answers_only_in_the_runtime() {
    if in_child_process(&[("SYMBOLS_CACHE_DIR", "".as_ref())]) {
        let rt = runtime();
        assert_eq!(
            [&rt, &rt, &runtime()].map(|rt| probes(rt, THREE_QUESTIONS)),
            [1, 0, 1]
        );
    }
}
