//! The choice for each symbol, and that no choice changes a result.

use support::shim::Shim;
use support::*;
use symbols_runtime::__private::{pretend, with_profile};
use symbols_runtime::Passing::{Pointer, Value};
use symbols_runtime::{
    DeviceType, ErrorKind, Float3, Grid, Passing, Program, Runtime, device_symbol,
};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Knobs {
    flag: u8,
    shift: Float3,
}

#[device_symbol(constant)]
static GAIN: i32 = 2;
#[device_symbol(constant)]
static TAPS: [i32; 4] = [1, 20, 300, 4000];
#[device_symbol(constant)]
static KNOBS: Knobs = Knobs {
    flag: 1,
    shift: Float3::new(0.0, 0.0, 5.0),
};
#[device_symbol(constant)]
static WIDE: [i32; 200] = [3; 200];
#[device_symbol]
static STATE: [i32; 16];

/// The choices that are made for NVIDIA's GPUs, on whatever device there is.
fn like_a_gpu() -> Runtime {
    let change = |device: &mut symbols_source::Device| {
        (
            device.is_gpu,
            device.most_value_bytes,
            device.most_argument_bytes,
        ) = (true, 4000, 1024)
    };
    pretend(
        &with_profile(runtime().device(), |profile| {
            profile.scatters_after = Some(64)
        }),
        change,
    )
    .unwrap()
}

#[track_caller]
fn assert_choice(program: &Program, kernel: &str, name: &str, passing: Passing, reason: &str) {
    let kernel = program.kernel(kernel).unwrap();
    let (passing, reason) = if is_optimizing() {
        (passing, reason)
    } else {
        (Pointer, "optimisations are off")
    };
    let is_it = |used: &symbols_runtime::SymbolUse| {
        used.name == name && used.passing == passing && used.to_string().contains(reason)
    };
    assert!(
        kernel.symbol_uses().iter().any(is_it),
        "{kernel:?}: {:#?}",
        kernel.symbol_uses()
    );
}

fn run(rt: &Runtime, program: &Program, kernel: &str) -> Vec<i32> {
    let out = rt.zeros::<i32>(4).unwrap();
    launch(program, kernel, Grid::new(4).local(4), &out);
    rt.download(&out).unwrap()
}

#[test]
fn each_kernel_gets_the_choice_that_suits_it_and_the_same_result() {
    let rt = like_a_gpu();
    skip_on(&rt, Quirk::NO_INDEXED_ARGUMENTS);
    let plain = rt
        .build_file(kernel_path("passing.cl"), "-symbols-no-optimize")
        .unwrap();
    let program = build(&rt, "passing.cl");
    assert_eq!(program.warnings(), []);
    for (kernel, name, passing, reason, expected) in [
        ("uniform_loop", "TAPS", Value, "same", [8642; 4]),
        ("uniform_loop", "GAIN", Value, "same", [8642; 4]),
        ("guarded", "TAPS", Value, "same", [21, 21, 0, 0]),
        ("members", "KNOBS", Value, "same", [15; 4]),
        ("members", "own", Value, "same", [15; 4]),
        ("by_item", "TAPS", Pointer, "differ", [1, 20, 300, 4000]),
        (
            "through_parameter",
            "TAPS",
            Pointer,
            "differ",
            [4000, 300, 20, 1],
        ),
        ("through_branch", "TAPS", Pointer, "differ", [20, 1, 1, 1]),
        (
            "through_break",
            "TAPS",
            Pointer,
            "differ",
            [1, 20, 300, 4000],
        ),
        (
            "through_pointer",
            "TAPS",
            Pointer,
            "differ",
            [1, 20, 300, 4000],
        ),
        ("escaping", "TAPS", Pointer, "pointer to it", [300; 4]),
        ("not_inlined", "TAPS", Pointer, "inlined", [22; 4]),
        ("not_inlined", "GAIN", Value, "same", [22; 4]),
        ("both", "TAPS", Value, "same", [8321, 4621, 4341, 4322]),
        ("both", "TAPS", Pointer, "differ", [8321, 4621, 4341, 4322]),
        ("sharing", "STATE", Pointer, "not `constant`", [3, 2, 1, 0]),
    ] {
        assert_choice(&program, kernel, name, passing, reason);
        assert_eq!(
            [run(&rt, &program, kernel), run(&rt, &plain, kernel)],
            [expected; 2],
            "{kernel}"
        );
    }
}

#[test]
fn values_follow_every_kind_of_write() {
    let rt = like_a_gpu();
    skip_on(&rt, Quirk::NO_INDEXED_ARGUMENTS);
    let program = build(&rt, "passing.cl");
    rt.memcpy_to_symbol(&GAIN, &1).unwrap();
    assert_eq!(run(&rt, &program, "uniform_loop"), [4321; 4]);
    run(&rt, &program, "sharing");
    rt.memcpy_symbol_to_symbol(&TAPS, &STATE.slice(..4).unwrap())
        .unwrap();
    assert_eq!(run(&rt, &program, "uniform_loop"), [6; 4]);
    rt.memcpy_buffer_to_symbol(&TAPS.at(0).unwrap(), &rt.upload(&[100]).unwrap(), 0)
        .unwrap();
    rt.memcpy_to_symbol_at(&TAPS, 1, &[10]).unwrap();
    assert_eq!(run(&rt, &program, "both"), [118, 117, 125, 215]);
    rt.reset().unwrap();
    assert_eq!(run(&rt, &program, "uniform_loop"), [8642; 4]);
}

#[test]
fn the_choice_can_be_overridden_where_that_is_correct() {
    let rt = like_a_gpu();
    skip_on(&rt, Quirk::NO_INDEXED_ARGUMENTS);
    let builder = || rt.program_file(kernel_path("passing.cl"));
    let program = builder()
        .passing("TAPS", Value)
        .passing("GAIN", Pointer)
        .passing("STATE", Value)
        .build()
        .unwrap();
    assert_choice(&program, "by_item", "TAPS", Value, "asked");
    assert_choice(&program, "uniform_loop", "GAIN", Pointer, "asked");
    assert_choice(&program, "escaping", "TAPS", Pointer, "pointer to it");
    assert_choice(&program, "sharing", "STATE", Pointer, "not `constant`");
    assert_eq!(
        [
            run(&rt, &program, "by_item"),
            run(&rt, &program, "not_inlined")
        ],
        [[1, 20, 300, 4000], [22; 4]]
    );
    assert_error(
        builder().passing("TAPZ", Value).build(),
        ErrorKind::NotFound,
        &["did you mean `TAPS`?"],
    );
}

#[test]
fn a_table_that_is_read_divergently_follows_every_kind_of_write() {
    let rt = like_a_gpu();
    let source = "int at(int i) { return WIDE[i]; }
        kernel void k(global int *out) { out[get_global_id(0)] = at(50 * get_global_id(0)); }
        kernel void mixed(global int *out) { global const int *p = WIDE; out[get_global_id(0)] = at(get_global_id(0)) + p[50]; }";
    let program = rt.build(source).unwrap();
    assert_choice(&program, "k", "WIDE", Pointer, "buffer of its own");
    assert_eq!(run(&rt, &program, "k"), [3; 4]);
    rt.memcpy_to_symbol_at(&WIDE, 50, &[7]).unwrap();
    assert_eq!(
        [run(&rt, &program, "k"), run(&rt, &program, "mixed")],
        [[3, 7, 3, 3], [10; 4]]
    );
    rt.memcpy_symbol_to_symbol(&WIDE.at(150).unwrap(), &GAIN)
        .unwrap();
    assert_eq!(run(&rt, &program, "k"), [3, 7, 3, 2]);
    rt.reset().unwrap();
    assert_eq!(run(&rt, &program, "k"), [3; 4]);
}

#[test]
fn values_stay_within_the_argument_limit() {
    let rt = like_a_gpu();
    let source = "__constant__ int more[100] = { 4 }; kernel void k(global int *out) { *out = WIDE[199] * more[0] + GAIN; }";
    let program = rt.build(source).unwrap();
    assert_choice(&program, "k", "more", Value, "same");
    assert_choice(&program, "k", "WIDE", Pointer, "room");
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [14]);
}

#[test]
fn a_launch_makes_only_the_calls_that_it_needs() {
    let Some(shim) = Shim::without_checks() else {
        return;
    };
    let rt = like_a_gpu();
    let (program, out) = (build(&rt, "passing.cl"), rt.zeros::<i32>(4).unwrap());
    let step = |gain: i32| {
        rt.memcpy_to_symbol(&GAIN, &gain).unwrap();
        launch(&program, "uniform_loop", 4, &out);
    };
    step(5);
    let (changed, repeated) = (
        shim.during(|| step(6)),
        shim.during(|| launch(&program, "uniform_loop", 4, &out)),
    );
    assert_eq!(
        (
            repeated.total_calls(),
            repeated.calls_of("clEnqueueNDRangeKernel")
        ),
        (1, 1)
    );
    assert_eq!(
        changed.calls_of("clEnqueueWriteBuffer"),
        u64::from(!is_optimizing())
    );
    let read = shim.during(|| assert_eq!(rt.memcpy_from_symbol(&GAIN).unwrap(), 6));
    assert_eq!(
        read.calls_of("clEnqueueReadBuffer"),
        u64::from(!is_optimizing())
    );
}

#[test]
fn a_repeated_step_allocates_nothing() {
    if !is_without_checks() {
        return;
    }
    let rt = like_a_gpu();
    let program = rt
        .build("kernel void k(global int *out, Knobs more) { *out = STATE[0]++ + GAIN + KNOBS.flag + more.flag; }")
        .unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    let step = |value: i32| {
        rt.memcpy_to_symbol(&GAIN, &value).unwrap();
        rt.memcpy_to_symbol(
            &KNOBS,
            &Knobs {
                flag: 1,
                shift: Float3::splat(value as f32),
            },
        )
        .unwrap();
        rt.memcpy_to_symbol_at(&STATE, 0, &[value]).unwrap();
        launch(
            &program,
            "k",
            1,
            (
                &out,
                Knobs {
                    flag: value as u8,
                    shift: Float3::splat(0.0),
                },
            ),
        );
    };
    (0..3).for_each(step);
    let allocations = allocation_counter::measure(|| (3..=30).for_each(step)).count_total;
    assert_eq!((allocations, rt.download(&out).unwrap()[0]), (0, 91));
}

#[test]
fn writes_between_what_a_kernel_wrote_go_together() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = like_a_gpu();
    skip_on(&rt, Quirk::NO_INDEXED_ARGUMENTS);
    let program = rt
        .build("kernel void k() { for (int i = 0; i < 16; i += 2) STATE[i + 1] += STATE[i]; }")
        .unwrap();
    let step = |value: i32| {
        (0..8).for_each(|pair| {
            rt.memcpy_to_symbol_at(&STATE, 2 * pair, &[value * pair as i32])
                .unwrap()
        });
        launch(&program, "k", 1, ());
    };
    (1..100).for_each(step);
    assert_eq!(
        shim.during(|| step(100)).calls_of("clEnqueueWriteBuffer"),
        if is_optimizing() { 0 } else { 8 }
    );
    assert_eq!(
        rt.memcpy_from_symbol(&STATE).unwrap(),
        std::array::from_fn(|i| (i / 2) as i32 * [100, 5050][i % 2])
    );
}
