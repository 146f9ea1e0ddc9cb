//! Events that fail, and work that waits for events.

use std::ptr::null;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use support::*;
use symbols_runtime::ErrorKind::{Driver, InvalidArgument};
use symbols_runtime::opencl3::command_queue::CommandQueue;
use symbols_runtime::opencl3::types::CL_BLOCKING;
use symbols_runtime::{Args, Buffer, Event, Program, Runtime, Stream, device_symbol};

#[device_symbol]
static FIRST: i32 = 1;
#[device_symbol]
static SECOND: i32;
#[device_symbol(constant)]
static FACTOR: i32;
#[device_symbol]
static INITIALIZED: [i32; 20_000] = [6; 20_000];
#[device_symbol]
static RESIZED: [i32];

const UNWRITTEN: &[&str] = &[
    "should have written",
    "`synchronize`",
    "CL_OUT_OF_RESOURCES",
];

fn setup() -> (Runtime, Program, Stream, Buffer<i32>) {
    let rt = runtime();
    let rounds = if Quirk::INTERPRETS.affects(&rt) {
        10
    } else {
        100_000_000
    };
    let program = rt
        .program_file(kernel_path("failures.cl"))
        .define("ROUNDS", rounds)
        .build()
        .unwrap();
    let (stream, out) = (rt.stream().unwrap(), rt.zeros(1).unwrap());
    (rt, program, stream, out)
}

fn start(
    program: &Program,
    kernel: &str,
    stream: &Stream,
    after: &[&Event],
    args: impl Args,
) -> Event {
    // SAFETY: each kernel is given one work-item and one element.
    unsafe {
        program
            .kernel(kernel)
            .unwrap()
            .launch_after(stream, after, 1, args)
    }
    .unwrap()
}

/// Enqueues a barrier of the program's own.
fn hold(queue: &CommandQueue, gate: &Gate) -> opencl3::event::Event {
    // SAFETY: the event is alive.
    let barrier =
        unsafe { queue.enqueue_barrier_with_wait_list(&[gate.1.to_opencl3().unwrap().get()]) }
            .unwrap();
    queue.flush().unwrap();
    barrier
}

#[test]
fn a_write_outlives_the_cancelled_launch_that_carried_it() {
    let (rt, program, stream, out) = setup();
    launch(&program, "first", 1, &out);
    let gate = Gate::failing(&rt);
    rt.memcpy_to_symbol(&FIRST, &42).unwrap();
    rt.memcpy_to_symbol(&SECOND, &7).unwrap();
    stream.wait_for(&[&gate.1]).unwrap();
    start(
        &program,
        "second",
        &stream,
        &[],
        &rt.zeros::<i32>(1).unwrap(),
    );
    // The write does not even wait for the event. Unoptimised, both kernels count as writing, and so conflict.
    if is_optimizing() {
        launch(&program, "first", 1, &out);
        assert_eq!(rt.download(&out).unwrap(), [42]);
    }
    drop(gate);
    assert_error(
        rt.synchronize(),
        Driver,
        &["waited for", "CL_OUT_OF_RESOURCES"],
    );
    rt.synchronize().unwrap();
    start(&program, "second", &stream, &[], &out);
    assert_eq!(
        (
            rt.download(&out).unwrap()[0],
            rt.memcpy_from_symbol(&FIRST).unwrap()
        ),
        (7, 42)
    );
}

#[test]
fn initial_values_and_new_buffers_outlive_a_cancelled_first_use() {
    let (rt, program, stream, out) = setup();
    let gate = Gate::failing(&rt);
    stream.wait_for(&[&gate.1]).unwrap();
    start(&program, "increment", &stream, &[], ());
    let zeros = stream.zeros::<i32>(20_000).unwrap();
    stream
        .memcpy_buffer_to_symbol(&INITIALIZED, &zeros, 0)
        .unwrap();
    stream.memcpy_to_symbol(&RESIZED, &[4, 5]).unwrap();
    stream
        .memcpy_buffer_to_symbol(&RESIZED, &rt.upload(&[9; 3]).unwrap(), 0)
        .unwrap();
    stream.upload_at(&out, 0, &[3]).unwrap();
    drop((gate, stream));
    assert_error(rt.synchronize(), Driver, &["waited for"]);
    assert!(
        rt.memcpy_from_symbol_to_vec(&INITIALIZED).unwrap() == [6; 20_000]
            && rt.download(&zeros).unwrap() == [0; 20_000]
    );
    assert_eq!(rt.memcpy_from_symbol(&RESIZED).unwrap(), [4, 5, 0]);
    assert_eq!(
        (
            rt.memcpy_from_symbol(&FIRST).unwrap(),
            rt.download(&out).unwrap()[0]
        ),
        (1, 0)
    );
}

#[test]
fn a_cancelled_command_does_not_hide_an_earlier_one() {
    for is_shared in [false, true] {
        let (rt, program, stream, out) = setup();
        let (other, gate) = (rt.stream().unwrap(), Gate::failing(&rt));
        let _queue = is_shared.then(|| stream.opencl3_queue().unwrap());
        let slow = start(&program, "slow", &stream, &[], &out);
        let cancelled = start(&program, "second", &stream, &[&gate.1], &out);
        drop(gate);
        assert_error(other.download(&out), Driver, UNWRITTEN);
        assert_error(cancelled.wait(), Driver, &["waited for"]);
        assert!(slow.is_complete().unwrap());
        assert_error(rt.synchronize(), Driver, &["waited for"]);
        assert_eq!(other.download(&out).unwrap(), [77]);
    }
}

#[test]
fn failure_spreads_with_the_data_and_no_further() {
    let (rt, program, stream, out) = setup();
    let (copy, gate) = (rt.zeros::<i32>(1).unwrap(), Gate::failing(&rt));
    start(&program, "increment", &stream, &[&gate.1], ());
    let dependent = start(&program, "first", &rt, &[], &out);
    rt.memcpy_buffer_to_buffer(&copy, 0, &out, 0..1).unwrap();
    let pending = rt.download_async(&copy).unwrap();
    drop(gate);
    assert_error(dependent.wait(), Driver, UNWRITTEN);
    assert_error(pending.wait(), Driver, UNWRITTEN);
    assert_error(rt.memcpy_from_symbol(&FIRST), Driver, UNWRITTEN);
    assert_error(stream.record().unwrap().wait(), Driver, &["earlier work"]);
    let mut kept = [-1];
    assert_error(rt.download_into(&out, 0, &mut kept), Driver, UNWRITTEN);
    assert_eq!(kept, [-1]);

    // A neighbour in the same struct, and whatever is written again, are sound.
    rt.memset_buffer(&out, 0).unwrap();
    start(&program, "second", &stream, &[], &out)
        .wait()
        .unwrap();
    rt.memcpy_to_symbol(&FIRST, &8).unwrap();
    launch(&program, "first", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [8]);
    // Each stream reports its own part, once.
    assert_error(stream.synchronize(), Driver, &["waited for"]);
    assert_error(stream.download(&copy), Driver, UNWRITTEN);
    assert_error(rt.synchronize(), Driver, UNWRITTEN);
    assert_eq!(
        (rt.synchronize().ok(), rt.download(&copy).unwrap()),
        (Some(()), vec![0])
    );
}

#[test]
fn an_array_that_has_been_shortened_is_sound_once_its_elements_are_written_again() {
    let (rt, program, stream, out) = setup();
    let gate = Gate::failing(&rt);
    rt.memcpy_to_symbol(&RESIZED, &[1; 8]).unwrap();
    start(
        &program,
        "take",
        &stream,
        &[&gate.1],
        &rt.zeros::<i32>(1).unwrap(),
    );
    drop(gate);
    rt.memcpy_to_symbol(&RESIZED, &[9; 4]).unwrap();
    launch(&program, "take", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [9]);
}

#[test]
fn a_copy_that_replaces_lost_elements_with_more_is_no_failure_of_its_stream() {
    let (rt, program, stream, out) = setup();
    let (other, gate) = (rt.stream().unwrap(), Gate::failing(&rt));
    rt.memcpy_to_symbol(&RESIZED, &[1; 2]).unwrap();
    start(&program, "take", &stream, &[&gate.1], &out);
    drop(gate);
    other
        .memcpy_buffer_to_symbol(&RESIZED, &rt.upload(&[5; 3]).unwrap(), 0)
        .unwrap();
    assert_eq!(
        other
            .synchronize()
            .and_then(|()| other.memcpy_from_symbol(&RESIZED))
            .unwrap(),
        [5; 3]
    );
    assert_error(stream.synchronize(), Driver, &["waited for"]);
}

#[test]
fn a_stream_that_waited_for_a_failed_event_does_nothing_until_it_is_synchronized() {
    let (rt, program, stream, out) = setup();
    let gate = Gate::failing(&rt);
    let failed = gate.1.clone();
    drop(gate);
    stream.wait_for(&[&failed]).unwrap();
    let cancelled = start(&program, "increment", &stream, &[], ());
    assert_error(
        cancelled.wait(),
        Driver,
        &["the stream has waited", "`synchronize`"],
    );
    assert_error(stream.download(&out), Driver, &["the stream has waited"]);
    assert_error(
        start(&program, "second", &rt, &[&cancelled], &out).wait(),
        Driver,
        &["waited for"],
    );
    assert!(
        cancelled
            .to_opencl3()
            .unwrap()
            .command_execution_status()
            .unwrap()
            .0
            < 0
    );
    // SAFETY: nothing is enqueued.
    let by_hand = unsafe {
        program.kernel("increment").unwrap().launch_by_hand(
            &stream,
            1,
            |_, _| -> opencl3::Result<()> { panic!() },
        )
    };
    assert_error(by_hand, Driver, &["`increment`", "the stream has waited"]);
    assert_error(rt.synchronize(), Driver, &["waited for"]);
    start(&program, "increment", &stream, &[], ());
    assert_eq!(stream.memcpy_from_symbol(&FIRST).unwrap(), 2);
}

#[test]
fn a_launch_behind_an_unset_event_returns_although_the_device_sets_its_value() {
    for is_own_barrier in [false, true] {
        let (rt, program, stream, out) = setup();
        skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
        let (factors, gate) = (rt.upload(&[3, 5]).unwrap(), Gate::closed(&rt));
        let _barrier = is_own_barrier.then(|| hold(&stream.opencl3_queue().unwrap(), &gate));
        if !is_own_barrier {
            stream.wait_for(&[&gate.1]).unwrap();
        }
        let last = returns(|| {
            for index in [0, 1] {
                stream
                    .memcpy_buffer_to_symbol(&FACTOR, &factors, index)
                    .unwrap();
                start(&program, "append", &stream, &[], &out);
                start(&program, "append", &rt, &[], &out);
            }
            rt.memcpy_to_symbol(&FACTOR, &7).unwrap();
            start(&program, "append", &stream, &[], &out)
        });
        assert!(!last.is_complete().unwrap());
        drop(gate);
        assert_eq!(
            (
                rt.download(&out).unwrap()[0],
                rt.memcpy_from_symbol(&FACTOR).unwrap()
            ),
            (33557, 7)
        );
    }
}

#[test]
fn a_launch_by_hand_refuses_to_wait_for_a_value_behind_an_unset_event() {
    let (rt, program, stream, out) = setup();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    if !is_optimizing() {
        skip("nothing is passed by value with optimisations off");
    }
    let (scale, gate) = (program.kernel("scale").unwrap(), Gate::closed(&rt));
    stream.wait_for(&[&gate.1]).unwrap();
    stream
        .upload_at(&out, 0, &[9])
        .and_then(|()| stream.memcpy_buffer_to_symbol(&FACTOR, &out, 0))
        .unwrap();
    // SAFETY: one work-item changes one symbol.
    let by_hand = || unsafe {
        scale.launch_by_hand(&stream, 1, |kernel, queue| {
            queue
                .enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, null(), &[])
                .map(drop)
        })
    };
    assert_error(
        returns(by_hand),
        InvalidArgument,
        &["`scale`", "user event", "`Passing::Pointer`"],
    );
    drop(gate);
    by_hand().unwrap();
    assert_eq!(rt.memcpy_from_symbol(&FIRST).unwrap(), 9);
}

#[test]
fn held_commands_keep_their_places_among_the_programs_own() {
    let (rt, program, stream, out) = setup();
    let (gate, mut theirs) = (Gate::new(&rt), out.to_opencl3().unwrap());
    rt.synchronize().unwrap();
    let append = |digit| {
        rt.memcpy_to_symbol(&FACTOR, &digit).unwrap();
        start(&program, "append", &stream, &[&gate.1], &out)
    };
    append(1);
    let queue = stream.opencl3_queue().unwrap();
    let mut seen = [[0]; 2];
    // SAFETY: the queue is in order, and is finished before `seen` is used. The written data is static.
    let exported = unsafe {
        queue
            .enqueue_read_buffer(&theirs, 0, 0, &mut seen[0], &[])
            .unwrap();
        queue
            .enqueue_write_buffer(&mut theirs, 0, 0, &[2], &[])
            .unwrap();
        let exported = append(3).to_opencl3().unwrap();
        drop(gate);
        queue
            .enqueue_read_buffer(&theirs, CL_BLOCKING, 0, &mut seen[1], &[])
            .unwrap();
        exported
    };
    assert_eq!(seen, [[1], [23]]);
    exported.wait().unwrap();
}

#[test]
fn thousands_of_launches_can_wait_behind_an_unset_event() {
    for (is_shared, is_own_barrier) in [(false, false), (true, false), (true, true)] {
        let (rt, program, stream, _) = setup();
        skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
        let (increment, gate) = (program.kernel("increment").unwrap(), Gate::closed(&rt));
        let _queue = is_shared.then(|| stream.opencl3_queue().unwrap());
        let _barrier = is_own_barrier.then(|| hold(&stream.opencl3_queue().unwrap(), &gate));
        if !is_own_barrier {
            stream.wait_for(&[&gate.1]).unwrap();
        }
        // SAFETY: one work-item changes one symbol.
        returns(|| (0..3000).try_for_each(|_| unsafe { increment.launch_on(&stream, 1, ()) }))
            .unwrap();
        drop(gate);
        assert_eq!(rt.memcpy_from_symbol(&FIRST).unwrap(), 3001);
    }
}

#[test]
fn held_work_goes_on_while_its_thread_waits_inside_atomically() {
    let (rt, program, stream, out) = setup();
    let read = rt.atomically(|| {
        let gate = Gate::new(&rt);
        start(&program, "first", &stream, &[&gate.1], &out);
        drop(gate);
        rt.download(&out)
    });
    assert_eq!(read.unwrap(), [1]);
}

/// What the driver cancels along with the program's barrier is its own affair, but no answer may be wrong.
#[test]
fn a_failure_among_the_programs_own_commands_loses_no_earlier_work() {
    let (rt, program, stream, out) = setup();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    skip_on(&rt, Quirk::QUEUE_STAYS_FAILED);
    let (queue, gate, other) = (
        stream.opencl3_queue().unwrap(),
        Gate::failing(&rt),
        rt.zeros::<i32>(1).unwrap(),
    );
    start(&program, "first", &stream, &[], &other)
        .wait()
        .unwrap();
    start(&program, "slow", &stream, &[], &out);
    // PoCL may write to a cancelled event after it has been released.
    std::mem::forget(hold(&queue, &gate));
    rt.memcpy_to_symbol(&FIRST, &41).unwrap();
    let incremented = start(&program, "increment", &stream, &[], ());
    drop(gate);
    let (has_run, is_reported) = (incremented.wait().is_ok(), rt.synchronize().is_err());
    assert!(has_run || is_reported);
    start(&program, "first", &stream, &[], &other);
    assert_eq!(
        [&out, &other].map(|buffer| stream.download(buffer).unwrap()[0]),
        [77, 41 + i32::from(has_run)]
    );
}

#[test]
fn one_synchronization_ends_a_failure_although_another_thread_goes_on_launching() {
    let (rt, program, stream, _) = setup();
    let (gate, is_over) = (Gate::failing(&rt), AtomicBool::new(false));
    stream.wait_for(&[&gate.1]).unwrap();
    drop(gate);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Relaxed) {
                start(&program, "increment", &stream, &[], ());
            }
        });
        returns(|| {
            while stream
                .memcpy_from_symbol_async(&FIRST)
                .unwrap()
                .wait()
                .is_ok()
            {}
        });
        let outcomes = [stream.synchronize(), stream.synchronize()];
        is_over.store(true, Relaxed);
        assert_eq!(outcomes.map(|outcome| outcome.is_ok()), [false, true]);
    });
}

#[test]
fn a_read_is_not_failed_by_a_launch_that_should_have_written_its_neighbour() {
    let rt = runtime();
    let program = rt
        .build(
            "__device__ int a, b; kernel void first() { a = 1; } kernel void second() { b = 2; }",
        )
        .unwrap();
    let ([a, b], stream) = (
        ["a", "b"].map(|name| program.symbol::<i32>(name).unwrap()),
        rt.stream().unwrap(),
    );
    launch(&program, "first", 1, ());
    let gate = Gate::failing(&rt);
    start(&program, "second", &stream, &[&gate.1], ());
    drop(gate);
    assert_eq!(rt.memcpy_from_symbol(&a).unwrap(), 1);
    assert_error(rt.memcpy_from_symbol(&b), Driver, UNWRITTEN);
}
