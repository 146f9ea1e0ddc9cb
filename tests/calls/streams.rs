//! Streams, events and transfers that do not block.

use std::time::Duration;

use support::*;
use symbols_runtime::ErrorKind::{Driver, InvalidArgument, OutOfBounds};
use symbols_runtime::{Args, Buffer, Program, Runtime, Stream, device_symbol};

#[device_symbol]
pub static VALUE: i32 = 1;
#[device_symbol(constant)]
static STEP: i32 = 2;
#[device_symbol]
static LARGE: [i32; 50_000];
#[device_symbol]
pub static SHARED: Buffer<i32>;

fn setup() -> (Runtime, Program, Stream, Stream) {
    let rt = runtime();
    let (program, a, b) = (
        build(&rt, "streams.cl"),
        rt.stream().unwrap(),
        rt.stream().unwrap(),
    );
    (rt, program, a, b)
}

fn on(stream: &Stream, program: &Program, kernel: &str, args: impl Args) {
    // SAFETY: each kernel is given one work-item and one element.
    unsafe { program.kernel(kernel).unwrap().launch_on(stream, 1, args) }.unwrap();
}

#[test]
fn conflicting_calls_keep_their_order_while_a_stream_is_held_up() {
    let (rt, program, a, b) = setup();
    let (early, late, gate) = (
        rt.zeros::<i32>(1).unwrap(),
        rt.zeros::<i32>(1).unwrap(),
        Gate::new(&rt),
    );
    a.wait_for(&[&gate.1]).unwrap();
    on(&a, &program, "grow", ());
    on(&a, &program, "report", &early);
    b.memcpy_to_symbol(&STEP, &3).unwrap();
    on(&b, &program, "grow", ());
    let between = rt.memcpy_from_symbol_async(&VALUE).unwrap();
    b.memcpy_to_symbol(&VALUE, &7).unwrap();
    on(&rt, &program, "report", &late);
    assert_ne!(between.is_complete().unwrap(), Gate::can_hold(&rt));
    drop((gate, a));
    assert_eq!(
        [
            rt.download(&early).unwrap(),
            between.wait().unwrap(),
            b.download(&late).unwrap()
        ],
        [[12], [123], [7]]
    );
}

#[test]
fn work_that_does_not_conflict_goes_ahead() {
    let (rt, program, a, b) = setup();
    let (out, gate) = (b.zeros::<i32>(1).unwrap(), Gate::new(&rt));
    a.wait_for(&[&gate.1]).unwrap();
    on(&a, &program, "grow", ());
    let held = a.record().unwrap();
    on(&b, &program, "apart", &out);
    assert_eq!(b.download(&out).unwrap(), [2]);
    assert_ne!(held.is_complete().unwrap(), Gate::can_hold(&rt));
    drop(gate);
    rt.synchronize().unwrap();
    assert!(held.is_complete().unwrap());
}

#[test]
fn a_new_stream_follows_what_came_before_it() {
    let rt = runtime();
    let (program, out) = (build(&rt, "streams.cl"), rt.zeros::<u32>(1).unwrap());
    launch(&program, "spin", 1, &out);
    launch(&program, "grow", 1, ());
    assert_eq!(rt.stream().unwrap().memcpy_from_symbol(&VALUE).unwrap(), 12);
    // SAFETY: it is refused.
    assert_error(
        unsafe { program.kernel("grow").unwrap().launch_on(&runtime(), 1, ()) },
        InvalidArgument,
        &["`grow`", "another runtime"],
    );
    assert_error(
        runtime().wait_for(&[&rt.record().unwrap()]),
        InvalidArgument,
        &["another runtime"],
    );
}

#[test]
fn events_order_and_time_launches() {
    let (rt, program, a, b) = setup();
    let (spin, out, gate) = (
        program.kernel("spin").unwrap(),
        a.zeros::<u32>(1).unwrap(),
        Gate::new(&rt),
    );
    // SAFETY: one work-item changes the one element.
    let (launched, empty) = unsafe {
        (
            spin.launch_after(&a, &[&gate.1], 1, &out).unwrap(),
            spin.launch_after(&b, &[&gate.1], 0, &out).unwrap(),
        )
    };
    let end = a.record().unwrap();
    assert_eq!(
        [&launched, &empty].map(|event| event.is_complete().unwrap()),
        [!Gate::can_hold(&rt); 2]
    );
    drop(gate);
    block_on(end).unwrap();
    empty.wait().unwrap();
    assert!(launched.duration().unwrap() > Duration::ZERO);
}

#[test]
fn a_launch_is_timed_within_the_events_around_it() {
    let (rt, program, a, _) = setup();
    skip_on(&rt, Quirk::MAKES_UP_TIMES);
    let (spin, out, gate) = (
        program.kernel("spin").unwrap(),
        a.zeros::<u32>(1).unwrap(),
        Gate::new(&rt),
    );
    let start = a.record().unwrap();
    // SAFETY: one work-item changes the one element.
    let launched = unsafe { spin.launch_after(&a, &[&gate.1], 1, &out) }.unwrap();
    let end = a.record().unwrap();
    drop(gate);
    end.wait().unwrap();
    assert!(launched.duration().unwrap() <= end.elapsed_since(&start).unwrap());
    assert_error(start.elapsed_since(&end), InvalidArgument, &["after"]);
}

#[test]
fn the_default_stream_is_not_timed() {
    let rt = runtime();
    skip_on(&rt, Quirk::TIMES_EVERY_QUEUE);
    assert_error(
        rt.record().unwrap().duration(),
        Driver,
        &["`Runtime::stream`"],
    );
}

#[test]
fn transfers_can_be_awaited_dropped_or_forgotten() {
    let (rt, _, a, b) = setup();
    let (buffer, gate) = (rt.zeros::<i32>(50_000).unwrap(), Gate::new(&rt));
    a.wait_for(&[&gate.1]).unwrap();
    drop(a.memcpy_to_symbol_async(&LARGE, vec![5; 50_000]).unwrap());
    drop(b.memcpy_from_symbol_async(&LARGE).unwrap());
    let (read, written) = (
        b.memcpy_from_symbol_async(&LARGE).unwrap(),
        a.upload_async(&buffer, 1, vec![6; 49_999]).unwrap(),
    );
    std::mem::forget(a.memcpy_to_symbol_async(&LARGE, vec![7; 50_000]).unwrap());
    // Had the dropped transfers freed their memory, this would now be in it.
    let litter = vec![vec![-1; 50_000]; 4];
    drop(gate);
    assert!(block_on(read).unwrap() == [5; 50_000] && block_on(written).unwrap().len() == 49_999);
    assert_eq!(
        block_on(b.download_async(&buffer).unwrap()).unwrap()[..2],
        [0, 6]
    );
    assert_eq!(
        block_on(rt.memcpy_from_symbol_async(&STEP).unwrap()).unwrap(),
        [2]
    );
    assert!(
        rt.memcpy_from_symbol_to_vec(&LARGE).unwrap() == [7; 50_000]
            && litter.concat() == [-1; 200_000]
    );
    assert_error(
        a.memcpy_to_symbol_async(&LARGE, vec![0; 3]),
        OutOfBounds,
        &["`LARGE`"],
    );
}

#[test]
fn a_symbol_is_copied_between_runtimes() {
    let (rt, other) = (runtime(), runtime());
    other.memcpy_to_symbol(&VALUE, &9).unwrap();
    rt.memcpy_peer(&LARGE.at(3).unwrap(), &other, &VALUE)
        .unwrap();
    other.memcpy_peer(&LARGE, &rt, &LARGE).unwrap();
    assert_eq!(
        (
            other.memcpy_from_symbol(&LARGE.at(3).unwrap()).unwrap(),
            rt.memcpy_from_symbol(&VALUE).unwrap()
        ),
        (9, 1)
    );
}
