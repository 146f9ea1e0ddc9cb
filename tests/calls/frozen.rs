//! A kernel that has values compiled in computes what it would without.

use support::shim::Shim;
use support::*;
use symbols_runtime::Passing::{Frozen, Pointer};
use symbols_runtime::{DeviceType, Float3, Program, Runtime, device_symbol};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Settings {
    radius: i32,
    time: f32,
    light: Float3,
}

#[device_symbol(constant, frozen)]
static COUNT: i32 = 2;
#[device_symbol(constant)]
static SETTINGS: Settings = Settings {
    radius: 1,
    time: 0.0,
    light: Float3::new(0.0, 0.0, 9.0),
};

fn setup(options: &str, frozen: &[&str]) -> (Runtime, Program) {
    if !is_optimizing() {
        skip("nothing is frozen without optimisations");
    }
    let rt = runtime();
    let builder = rt.program_file(kernel_path("frozen.cl")).options(options);
    let program = frozen
        .iter()
        .fold(builder, |builder, name| builder.passing(name, Frozen))
        .build()
        .unwrap();
    (rt, program)
}

pub fn frozen(program: &Program, kernel: &str) -> Vec<String> {
    let kernel = program.kernel(kernel).unwrap();
    let mut names: Vec<_> = kernel
        .symbol_uses()
        .iter()
        .filter(|it| it.passing == Frozen)
        .map(|it| it.name.clone())
        .collect();
    names.sort();
    names
}

#[track_caller]
pub fn assert_says(program: &Program, kernel: &str, text: &str) {
    let lines: Vec<_> = program
        .kernel(kernel)
        .unwrap()
        .symbol_uses()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert!(
        lines.iter().any(|line| line.contains(text)),
        "{text:?} is not in {lines:#?}"
    );
}

fn set(rt: &Runtime, program: &Program, name: &str, value: i32) {
    rt.memcpy_to_symbol(&program.symbol(name).unwrap(), &value)
        .unwrap();
}

pub fn builds(shim: Shim, work: impl FnOnce()) -> u64 {
    shim.during(work).calls_of("clBuildProgram")
}

#[test]
fn every_way_of_setting_a_symbol_reaches_the_next_launch() {
    let (rt, program) = setup("", &[]);
    let check = |count: i32| {
        assert_eq!(
            output::<i32>(&rt, &program, "caller", 2),
            [count, 10 * count]
        )
    };
    check(2);
    rt.memcpy_to_symbol(&COUNT, &3).unwrap();
    check(3);
    rt.memcpy_buffer_to_symbol(&COUNT, &rt.upload(&[4]).unwrap(), 0)
        .unwrap();
    check(4);
    rt.memset_symbol(&COUNT, 0).unwrap();
    check(0);
    rt.reset().unwrap();
    check(2);
    assert_eq!(frozen(&program, "caller"), ["COUNT"]);
    assert_says(
        &program,
        "caller",
        "COUNT (only read): frozen, because the program asked",
    );

    // A slice needs the variant that takes offsets.
    let out = rt.zeros::<i32>(3).unwrap();
    launch(&program, "caller", 1, &out.slice(1..).unwrap());
    assert_eq!(
        (rt.download(&out).unwrap(), frozen(&program, "caller")),
        (vec![0, 2, 20], vec!["COUNT".to_owned()])
    );
}

#[test]
fn every_kind_of_value_keeps_its_bits_and_its_type() {
    let names = ["SETTINGS", "recipe", "sides", "tiny"];
    let (rt, program) = setup("", &names);
    for bits in [0x7fc1_2345_u32, 0x8000_0000, 1] {
        rt.memcpy_to_symbol(&SETTINGS.time, &f32::from_bits(bits))
            .unwrap();
        assert_eq!(
            output::<i32>(&rt, &program, "kinds", 5),
            [311, -31, -105, bits as i32, 19]
        );
    }
    assert_eq!(frozen(&program, "kinds"), names);
}

#[test]
fn the_library_picks_what_decides_something() {
    let (rt, program) = setup("-symbols-freeze", &[]);
    let out = rt.zeros::<i32>(4).unwrap();
    launch(&program, "deciding", 4, &out);
    assert_eq!(rt.download(&out).unwrap(), [3023, 3017, 3018, 0]);
    assert_eq!(
        frozen(&program, "deciding"),
        ["extents", "flag", "modulus", "shift", "sides"]
    );
    for (name, what) in [
        ("modulus", "a divisor"),
        ("shift", "a shift"),
        ("flag", "a branch"),
    ] {
        assert_says(
            &program,
            "deciding",
            &format!("{name} (only read): frozen, because it decides {what}"),
        );
    }
    for (kernel, time) in [("member", 5), ("copied", 6)] {
        rt.memcpy_to_symbol(&SETTINGS.time, &(time as f32)).unwrap();
        assert_eq!(output::<i32>(&rt, &program, kernel, 1), [10 + time]);
        assert_eq!(frozen(&program, kernel), ["SETTINGS.radius"]);
        assert_says(&program, kernel, "because it decides a loop's length");
    }
    assert_eq!(
        (
            output::<i32>(&rt, &program, "mutable", 1),
            frozen(&program, "mutable")
        ),
        (vec![60], vec!["quiet".to_owned()])
    );
}

#[test]
fn without_the_option_it_only_advises() {
    let (rt, program) = setup("", &[]);
    assert_eq!(frozen(&program, "member"), [""; 0]);
    assert_says(
        &program,
        "member",
        "freezing `SETTINGS.radius` is likely to pay, because it decides a loop's length",
    );
    let kernel = program.kernel("deciding").unwrap();
    let quiet: Vec<_> = kernel
        .symbol_uses()
        .iter()
        .filter(|it| !it.to_string().contains("freezing"))
        .map(|it| &it.name)
        .collect();
    assert_eq!(quiet, ["bound", "offset"]);

    let builder = || rt.program_file(kernel_path("frozen.cl"));
    let program = builder()
        .options("-symbols-freeze")
        .passing("COUNT", Pointer)
        .build()
        .unwrap();
    assert_eq!(frozen(&program, "declared"), [""; 0]);
    assert_says(
        &builder().options("-symbols-no-optimize").build().unwrap(),
        "declared",
        "not frozen here, because optimisations",
    );
}

#[test]
fn what_a_kernel_can_write_is_not_frozen_in_it() {
    let (rt, program) = setup("", &["quiet", "noisy"]);
    assert_says(
        &program,
        "writer",
        "not frozen here, because the kernel may write to it",
    );
    assert_eq!(output::<i32>(&rt, &program, "writer", 1), [4]);
    assert_eq!(output::<i32>(&rt, &program, "mutable", 1), [70]);
    assert_eq!(frozen(&program, "mutable"), ["noisy", "quiet"]);

    let (out, quiet) = (
        rt.zeros::<i32>(1).unwrap(),
        program.symbol::<i32>("quiet").unwrap(),
    );
    launch(
        &program,
        "through",
        1,
        (&out, rt.symbol_address(&quiet).unwrap()),
    );
    assert_eq!(
        (
            rt.download(&out).unwrap(),
            output::<i32>(&rt, &program, "mutable", 1)
        ),
        (vec![5], vec![90])
    );
}

#[test]
fn a_launch_whose_value_waits_for_an_event_returns() {
    let (rt, program) = setup("", &[]);
    let (gate, out) = (Gate::new(&rt), rt.zeros::<i32>(1).unwrap());
    rt.wait_for(&[&gate.1]).unwrap();
    rt.memcpy_buffer_to_symbol(&COUNT, &rt.upload(&[6]).unwrap(), 0)
        .unwrap();
    returns(|| launch(&program, "declared", 1, &out));
    drop(gate);
    assert_eq!(rt.download(&out).unwrap(), [60]);
}

#[test]
fn a_value_is_built_once_and_only_for_its_kernel() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let (rt, program) = setup("-Werror", &["modulus"]);
    let run = |modulus: i32| {
        set(&rt, &program, "modulus", modulus);
        assert_eq!(
            output::<i32>(&rt, &program, "guarded", 1),
            [70_i32.checked_div(modulus).unwrap_or(-1)]
        );
    };
    assert_eq!(
        builds(shim, || [7, 0, 7, 5, 0, 5].into_iter().for_each(run)),
        3
    );
    set(&rt, &program, "modulus", 2);
    let dir = tempfile::tempdir().unwrap();
    // SAFETY: this test has the process to itself.
    unsafe { std::env::set_var("SYMBOLS_DUMP", dir.path()) };
    assert_eq!(
        builds(shim, || program
            .kernel("guarded")
            .unwrap()
            .prepare()
            .unwrap()),
        1
    );
    assert_eq!(builds(shim, || run(2)), 0);
    let text = std::fs::read_to_string(
        dir.path()
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path(),
    )
    .unwrap();
    assert!(
        text.contains("guarded") && !text.contains("deciding") && !text.contains("repeated"),
        "{text}"
    );

    // Only the latest values are kept.
    let prepare = |modulus| {
        (
            set(&rt, &program, "modulus", modulus),
            program.kernel("guarded").unwrap().prepare().unwrap(),
        )
            .1
    };
    assert_eq!(builds(shim, || (100..132).for_each(prepare)), 32);
    assert_eq!(
        (builds(shim, || prepare(100)), builds(shim, || prepare(7))),
        (0, 1)
    );
    assert!(shim.references(support::shim::Kind::Program) <= 33);
}

#[test]
fn a_value_that_keeps_changing_thaws_and_the_others_stay() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let (rt, program) = setup("-symbols-freeze", &[]);
    let run = |step: i32| {
        set(&rt, &program, "modulus", step + 21);
        set(&rt, &program, "flag", step % 2);
        assert_eq!(
            output::<i32>(&rt, &program, "deciding", 1),
            [3037 + 100 * (step % 2)]
        );
    };
    assert_eq!(
        (
            builds(shim, || (0..10).for_each(run)),
            builds(shim, || (10..20).for_each(run))
        ),
        (6, 0)
    );
    assert_eq!(
        frozen(&program, "deciding"),
        ["extents", "flag", "shift", "sides"]
    );
    assert_says(
        &program,
        "deciding",
        "`modulus` is no longer frozen, because it kept changing",
    );

    rt.memcpy_buffer_to_symbol(&SETTINGS.radius, &rt.upload(&[3]).unwrap(), 0)
        .unwrap();
    assert_eq!(
        builds(shim, || assert_eq!(
            output::<i32>(&rt, &program, "member", 1),
            [30]
        )),
        0
    );
    assert_says(
        &program,
        "member",
        "no longer frozen, because its value was set on the device",
    );
}

#[test]
fn other_threads_go_on_while_a_variant_is_built() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let (rt, program) = setup("", &[]);
    skip_on(&rt, Quirk::CALLED_IN_TURNS);
    let run = || output::<i32>(&rt, &program, "declared", 1);
    assert_eq!(run(), [20]);
    rt.memcpy_to_symbol(&COUNT, &3).unwrap();
    shim.stall("clBuildProgram");
    std::thread::scope(|scope| {
        let builder = scope.spawn(run);
        returns(|| while !shim.is_waiting() {});
        rt.memcpy_to_symbol(&COUNT, &2).unwrap();
        assert_eq!(returns(run), [20]);
        // It takes its place in the order only once it has been built, and then finds a value that has no variant.
        rt.memcpy_to_symbol(&COUNT, &4).unwrap();
        shim.resume();
        assert_eq!(builder.join().unwrap(), [40]);
    });
}

#[test]
fn a_copied_struct_that_holds_an_array_of_structs_has_its_other_members_frozen() {
    if !is_optimizing() {
        skip("nothing is frozen without optimisations");
    }
    let source = "
        typedef struct { int count; } Stage;
        typedef struct { int rounds; Stage stages[2]; } Schedule;
        __constant__ Schedule schedule = { 2, { { 3 }, { 4 } } };
        kernel void k(global int *out) {
            Schedule own = schedule;
            for (int i = 0; i < own.rounds; i++) out[0] += 1;
            for (int i = 0; i < own.stages[1].count; i++) out[0] += 10;
        }";
    let rt = runtime();
    let builder = rt.program(source).options("-symbols-freeze");
    let program = builder.build().unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [42]);
    assert_eq!(frozen(&program, "k"), ["schedule.rounds"]);
}
