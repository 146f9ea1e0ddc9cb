//! What a restore changes, and what it refuses.

use support::*;
use symbols_runtime::ErrorKind::{InvalidArgument, NotFound};
use symbols_runtime::*;

use crate::state::*;

/// The kept file does not have it.
#[device_symbol]
pub static ADDED_LATER: i32 = 3;

#[test]
fn every_kind_comes_back_in_a_runtime_that_has_moved_on() {
    let (rt, program) = setup();
    fill(&rt, &program).unwrap();
    let (snapshot, bodies) = (rt.snapshot().unwrap(), rt.bound(&WORLD.bodies).unwrap());
    for _ in 0..2 {
        check(&rt, &program).unwrap();
        rt.resize_symbol(&POINTS, 9).unwrap();
        rt.fill_symbol(&UNTOUCHED, 1.0).unwrap();
        rt.bind(&ABSENT, &Some(rt.zeros(1).unwrap())).unwrap();
        rt.restore(&snapshot).unwrap();
        assert_eq!(rt.download(&bodies).unwrap(), [30, 40, 50]);
    }
}

#[test]
fn a_snapshot_restores_into_an_instance() {
    let (rt, program) = setup();
    let (second, out) = (rt.instance().unwrap(), rt.zeros::<i32>(6).unwrap());
    second.restore(&filled()).unwrap();
    // SAFETY: there are two work-items and six elements, as in `check`.
    unsafe { program.kernel("show").unwrap().launch_on(&second, 2, &out) }.unwrap();
    assert_eq!(rt.download(&out).unwrap()[2], 751);
    assert_eq!(rt.memcpy_from_symbol(&COUNT).unwrap(), 1);
}

#[test]
fn a_program_that_has_gained_symbols_is_found() {
    let rt = runtime();
    let program = rt
        .build(&format!("__device__ long extra[3] = {{ 1 }};\n{SOURCE}"))
        .unwrap();
    rt.restore(&filled()).unwrap();
    check(&rt, &program).unwrap();
}

#[test]
fn a_changed_or_missing_symbol_changes_nothing() {
    let (mut snapshot, rt) = (filled(), runtime());
    assert_error(
        rt.restore(&snapshot),
        NotFound,
        &["steps", "build it first"],
    );
    let _program = rt
        .build("__device__ float steps; __device__ int *to_steps; kernel void k() {}")
        .unwrap();
    assert_error(
        rt.restore(&snapshot),
        InvalidArgument,
        &["`steps`", "`int`", "`float`"],
    );
    assert!(snapshot.forget("steps") && !snapshot.forget("steps"));
    assert_error(
        rt.restore(&snapshot),
        InvalidArgument,
        &["`to_steps`", "forgotten"],
    );
    assert_eq!(rt.memcpy_from_symbol(&COUNT).unwrap(), 1);
    assert!(rt.bound(&TAIL).is_err());
    assert!(snapshot.forget("to_steps"));
    rt.restore(&snapshot).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&COUNT).unwrap(), 700);
}

#[test]
fn a_pointer_that_could_not_be_restored_is_refused_by_name() {
    let rt = runtime();
    let loose = rt.zeros::<i32>(4).unwrap();
    rt.memcpy_to_symbol(&LINKS.at(2).unwrap(), &loose.ptr().unwrap())
        .unwrap();
    assert_error(rt.snapshot(), InvalidArgument, &["`LINKS`", "no symbol"]);
}

#[test]
fn debug_prints_the_values_shortened() {
    let dump = format!("{:#?}", filled());
    for line in [
        "COUNT: 700,",
        "SHADE: Tinted { colour: (0.25, 0.5, 1.0), is_glossy: true },",
        "0, ... 70000 in all],",
        "ROWS: [[1, 2], [], [3]],",
        "TAIL: [40, 50],",
        "ABSENT: unbound,",
        "SEEDS: [[10, 20], [11, 21]],",
        "LINKS: [&COUNT + 0 bytes, ",
        "steps: 6,",
    ] {
        assert!(dump.contains(line), "{line:?} is not in {dump}");
    }
}

#[test]
fn a_pointer_to_where_two_slices_meet_survives() {
    let (rt, later) = (runtime(), runtime());
    let whole = rt.upload(&[1, 2, 3, 4]).unwrap();
    let tail = whole.slice(2..).unwrap();
    rt.bind(&WORLD.bodies, &whole.slice(..2).unwrap()).unwrap();
    rt.bind(&TAIL, &tail).unwrap();
    rt.memcpy_to_symbol(&LINKS.at(0).unwrap(), &tail.ptr().unwrap())
        .unwrap();
    later.restore(&rt.snapshot().unwrap()).unwrap();
    let source = "kernel void k(global int *out) { out[0] = LINKS[0][-1]; out[1] = *LINKS[0]; out[2] = TAIL[1]; }";
    assert_eq!(ints(&later, source, 3), [2, 3, 4]);
}
