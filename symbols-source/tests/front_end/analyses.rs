//! What the translation concludes of a source, where a wrong answer would seldom show in a run.

use support::front_end::input;
use symbols_source::layout::{Scalar, Type};
use symbols_source::{Device, Passing};

#[test]
fn restrict_is_added_only_where_nothing_can_synchronise() {
    let has_restrict = |statement: &str| {
        let helpers = "void wait(void) { barrier(0); } void elsewhere(void); int pure(int v) { return min(v, INT_MAX); }";
        input(&format!(
            "{helpers} kernel void k(global int *p, volatile global int *v) {{ {statement}; N++; }}"
        ))
        .text()
        .contains("restrict")
    };
    for statement in [
        "*p = pure(get_global_id(0))",
        "vstore2(vload2(0, p), 1, p)",
        "*p = sizeof(*v + atomic_inc(p))",
    ] {
        assert!(has_restrict(statement), "{statement}");
    }
    for statement in [
        "wait()",
        "elsewhere()",
        "atomic_inc(p)",
        "atom_cmpxchg(p, 0, 1)",
        "atomic_exchange(p, 1)",
        "atomic_flag_test_and_set(p)",
        "mem_fence(0)",
        "*p = work_group_any(1)",
        "wait_group_events(0, 0)",
        "while (*v) {}",
        "vendor_call()",
        "VENDOR_MACRO",
        "__sync_synchronize()",
        "asm(\"bar.sync 0;\")",
    ] {
        assert!(!has_restrict(statement), "{statement}");
    }
}

#[test]
fn only_what_is_known_to_read_counts_as_reading() {
    let may_write = |statement: &str| {
        let translation = input(&format!("kernel void k(global int *p) {{ {statement}; }}"))
            .translate()
            .unwrap();
        translation.kernels[0]
            .uses
            .iter()
            .any(|used| used.may_write)
    };
    for statement in [
        "*p = -N & (N)",
        "p[N] = min(N, 2)",
        "*p = (int)PAIRS[N].b.x",
        "*p = sizeof(N++) + N",
        "*p = _Generic(1, int: N)",
    ] {
        assert!(!may_write(statement), "{statement}");
    }
    for statement in [
        "(N)++",
        "0[PAIRS].b.xy.x = 1",
        "*&N = 1",
        "*OUTER.n = 1",
        "vendor_call(N)",
        "(vendor_t)&N",
        "(vendor_t)(N)++",
        "__imag N = 1",
        "_Generic(vendor_call(), int: N, default: *p) = 1",
        "asm(\"\" : \"=r\"(N))",
        "__VENDOR_LOOP(N, ;)",
    ] {
        assert!(may_write(statement), "{statement}");
    }
}

#[test]
fn a_long_long_in_a_table_has_sixteen_bytes() {
    let translation = input("constant long long t[5000] = { 3ULL, -1, 1L << 40 };")
        .translate()
        .unwrap();
    let values: Vec<_> = [3, -1, 1 << 40]
        .into_iter()
        .flat_map(i128::to_le_bytes)
        .collect();
    assert_eq!(translation.slots[0].initial, values);
}

#[test]
fn no_plain_value_suits_an_object_of_the_drivers() {
    let source = "typedef queue_t Queue; enum Flags { A = CLK_LOCAL_MEM_FENCE };
        kernel void k(Queue q, clk_event_t e, read_only pipe int p, read_only pipe Pair r, enum Flags flags) {}";
    let translation = input(source).options("-cl-std=CL2.0").translate().unwrap();
    let accepts = |parameter: &symbols_source::Parameter| {
        parameter.ty.ty.accepts_value(&Type::Scalar(Scalar::ULong))
    };
    assert_eq!(
        translation.kernels[0]
            .parameters
            .iter()
            .map(accepts)
            .collect::<Vec<_>>(),
        [false, false, false, false, true]
    );
}

#[test]
fn a_copy_is_not_passed_down_a_long_chain_of_calls() {
    let passing = |depth: usize| {
        let chain: String = (0..depth)
            .map(|at| format!("int f{}(void) {{ return f{at}(); }}", at + 1))
            .collect();
        let source = format!(
            "int f0(void) {{ return GAIN; }} {chain} kernel void k(global int *p) {{ *p = f{depth}(); }}"
        );
        input(&source).translate().unwrap().kernels[0].uses[0]
            .reason
            .passing()
    };
    assert_eq!(
        [passing(8), passing(100)],
        [Passing::Value, Passing::Pointer]
    );
}

#[test]
fn a_source_that_needs_no_inference_is_left_as_it_is() {
    let source = "typedef struct { int *p; } Link; int get(const int *p) { return *p; } int f(void) { int a = 1; Link l = { &a }; return get(l.p); }";
    assert!(
        input(source)
            .text()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .ends_with(source)
    );
    let generic = "int get(const int *p) { return *p; } int f(global int *g) { int a, *p = a ? g : &a; return get(p) + get(g); }";
    assert!(
        input(generic)
            .options("-cl-std=CL2.0")
            .text()
            .contains("*p = a ? g : &a;")
    );
}

#[test]
fn what_a_driver_may_die_of_is_lifted() {
    let is_lifted = |source, initializes_pointers| {
        !input(source)
            .device(Device {
                initializes_pointers,
                ..Device::default()
            })
            .translate()
            .unwrap()
            .slots
            .is_empty()
    };
    for source in [
        "constant int a[] = { 1 }; constant int *constant p = a;",
        "void f(void) { constant char *n[] = { \"a\" }; }",
    ] {
        assert!(
            is_lifted(source, false) && !is_lifted(source, true),
            "{source}"
        );
    }
    for source in [
        "constant uchar t[65533] = { 1 };",
        "int f(int i) { static constant int t[] = { 1 }; return t[i]; }",
    ] {
        assert!(is_lifted(source, true), "{source}");
    }
}

#[test]
fn what_only_the_driver_can_type_is_not_read_through_in_a_lifted_table() {
    let tables = "constant int a[] = { 1 }; typedef struct { constant int *p; } Row; constant Row rows[] = { { a } };\n";
    for read in [
        "vendor_call(rows)->p",
        "*vendor_call(rows)",
        "((vendor_t)rows)[0]",
    ] {
        input(&format!("{tables}void f(void) {{ {read}; }}"))
            .fails("error: cannot tell the type of this");
    }
}

#[test]
fn copies_of_helpers_are_limited() {
    let level = |at: usize| {
        format!(
            "void f{}(int *a, int *b, int *c, int *d, int *e, int *f, int *g, int *h, int *i, int *j, int *k, int *l) {{ \
        f{at}(b, c, d, e, f, g, h, i, j, k, l, (global int *)0); f{at}(b, c, d, e, f, g, h, i, j, k, l, (local int *)0); \
        f{at}(b, c, d, e, f, g, h, i, j, k, l, a); }}\n",
            at + 1
        )
    };
    let source =
        "void f0(int *a, int *b, int *c, int *d, int *e, int *f, int *g, int *h, int *i, int *j, int *k, int *l) {}\n"
            .to_owned();
    input(&(source + &(0..14).map(level).collect::<String>()))
        .fails("the copies of helpers for each address space pass the limit");
}

#[test]
fn a_kernel_is_guarded_only_if_a_loop_may_be_under_a_condition() {
    let is_guarded = |statement: &str| {
        let helpers = "
            int counted(int x) { for (int i = 0; i < 8; i++) x *= 3; return x; }
            int twice(int x) { return counted(counted(x)); }
            int sometimes(int x) { if (x) return twice(x); return 0; }
            int least(int x) { if (x < 0) return 0; return x; }";
        let device = Device {
            splits_loops: true,
            splits_all_loops: true,
            ..Device::default()
        };
        input(&format!(
            "{helpers} kernel void k(global int *p, int n) {{ {statement}; }}"
        ))
        .device(device)
        .text()
        .contains("get_local_size(0)")
    };
    for statement in [
        "if (n) *p = least(n)",
        "*p = twice(least(*p))",
        "for (int i = 0; i < 8; i++) p[i] = twice(p[i])",
    ] {
        assert!(!is_guarded(statement), "{statement}");
    }
    for statement in [
        "*p = sometimes(n)",
        "if (n) *p = twice(n)",
        "*p = n ? twice(n) : 0",
        "*p = n && counted(n)",
        "for (int i = 0; i < n; i++) p[i] = 0",
    ] {
        assert!(is_guarded(statement), "{statement}");
    }
}

#[test]
fn a_local_variable_gets_too_little_alignment_only_where_that_cannot_be_seen() {
    let translates = |align_bytes: usize, value: &str| {
        let device = Device {
            ignores_alignment: true,
            ..Device::default()
        };
        let source = format!(
            "kernel void k(global int *p) {{ local int s[4] __attribute__((aligned({align_bytes}))); *p = {value}; }}"
        );
        input(&source).device(device).translate().is_ok()
    };
    assert!(translates(128, "(size_t)s % 128"));
    assert!(translates(256, "s[*p]"));
    assert!(!translates(256, "(size_t)s % 256"));
}
