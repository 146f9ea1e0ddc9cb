//! Commands that fail on the device, and drivers that do not say whether one has ended.

use std::time::Duration;

use support::shim::Shim;
use support::*;
use symbols_runtime::__private::{beside, with_profile};
use symbols_runtime::ErrorKind::Driver;
use symbols_runtime::{Runtime, device_symbol};

#[device_symbol]
static PRODUCED: i32 = 1;
#[device_symbol]
static GIVEN: [i32; 2];

const SOURCE: &str = "
    kernel void produce() { PRODUCED += 10; }
    kernel void consume(global int *out) { *out = PRODUCED + GIVEN[0] + GIVEN[1]; }";

/// How often the library asks for an event's status before it takes it that the driver does not say.
const ATTEMPTS: i32 = 3;

/// The shim's failures leave the context working, so a driver on which that cannot be is not asked to cope.
fn resilient() -> Runtime {
    let rt = runtime();
    skip_on(&rt, Quirk::FAULT_ENDS_CONTEXT);
    rt
}

#[test]
fn a_launch_that_fails_is_reported_although_later_commands_succeed() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    for later_launches in [0, 600] {
        let rt = resilient();
        let (program, out, apart) = (
            rt.build(SOURCE).unwrap(),
            rt.zeros::<i32>(1).unwrap(),
            rt.upload(&[4]).unwrap(),
        );
        launch(&program, "produce", 1, ());
        shim.lose_next("clEnqueueNDRangeKernel");
        launch(&program, "produce", 1, ());
        (0..=later_launches).for_each(|_| launch(&program, "consume", 1, &out));
        assert_error(
            rt.download(&out),
            Driver,
            &["should have written", "CL_OUT_OF_RESOURCES"],
        );
        assert_eq!(rt.download(&apart).unwrap(), [4]);
        assert_error(
            rt.memcpy_from_symbol(&PRODUCED),
            Driver,
            &["should have written"],
        );
        assert_error(
            rt.synchronize(),
            Driver,
            &["a command on the device failed with CL_OUT_OF_RESOURCES"],
        );
        assert_eq!(
            rt.synchronize()
                .and_then(|()| rt.memcpy_from_symbol(&PRODUCED))
                .unwrap(),
            11
        );
    }
}

#[test]
fn launches_on_a_shared_queue_are_waited_for_together_and_a_failure_among_them_is_found() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let first = runtime();
    skip_on(&first, Quirk::WAITS_LOCK_QUEUE);
    let device = with_profile(first.device(), |profile| {
        profile.keeps_order_after_failure = true;
        profile.queue_capacity = Some(1020);
    });
    let rt = beside(&first, &device).unwrap();
    let queue = rt.opencl3_queue().unwrap();
    let program = rt.build(SOURCE).unwrap();
    let produce = |count| (0..count).for_each(|_| launch(&program, "produce", 1, ()));
    // The library does not look at so few launches until the read, and by then they have all ended. With more, the
    // number of questions would depend on how far the device lags.
    const LAUNCHES: i32 = 200;
    let traffic = shim.during(|| {
        produce(LAUNCHES);
        queue.finish().unwrap();
        assert_eq!(rt.memcpy_from_symbol(&PRODUCED).unwrap(), 1 + 10 * LAUNCHES);
    });
    let questions = traffic.calls_of("clWaitForEvents") + traffic.calls_of("clGetEventInfo");
    assert!(questions < LAUNCHES as u64 / 4, "{questions}");

    produce(600);
    shim.lose_next("clEnqueueNDRangeKernel");
    produce(600);
    assert_error(
        rt.memcpy_from_symbol(&PRODUCED),
        Driver,
        &["should have written"],
    );
    assert_error(rt.synchronize(), Driver, &["CL_OUT_OF_RESOURCES"]);
}

#[test]
fn synchronize_alone_reports_a_failed_launch() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    let program = rt.build(SOURCE).unwrap();
    shim.lose_next("clEnqueueNDRangeKernel");
    launch(&program, "produce", 1, ());
    assert_error(rt.synchronize(), Driver, &["CL_OUT_OF_RESOURCES"]);
}

#[test]
fn a_staged_write_that_fails_is_sent_again_but_not_over_a_later_one() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    launch(&program, "consume", 1, &out);
    rt.memcpy_to_symbol(&GIVEN, &[20, 300]).unwrap();
    shim.lose_next("clEnqueueWriteBuffer");
    launch(&program, "consume", 1, &out);
    rt.memcpy_to_symbol_at(&GIVEN, 1, &[4000]).unwrap();
    launch(&program, "consume", 1, &out);
    assert_error(rt.download(&out), Driver, &["should have written"]);
    assert_error(rt.synchronize(), Driver, &["CL_OUT_OF_RESOURCES"]);
    launch(&program, "consume", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [4021]);
}

#[test]
fn a_write_that_was_held_on_a_shared_queue_is_sent_again_too() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    launch(&program, "consume", 1, &out);
    let (_queue, gate) = (rt.opencl3_queue().unwrap(), Gate::closed(&rt));
    rt.wait_for(&[&gate.1]).unwrap();
    rt.memcpy_to_symbol(&GIVEN, &[20, 300]).unwrap();
    launch(&program, "consume", 1, &out);
    shim.lose_next("clEnqueueWriteBuffer");
    drop(gate);
    assert_error(rt.synchronize(), Driver, &["CL_OUT_OF_RESOURCES"]);
    launch(&program, "consume", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [321]);
}

#[test]
fn a_held_launch_that_the_driver_refuses_is_reported() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (produce, gate) = (
        rt.build(SOURCE).unwrap().kernel("produce").unwrap(),
        Gate::closed(&rt),
    );
    // SAFETY: one work-item changes one symbol.
    let launched = unsafe { produce.launch_after(&rt, &[&gate.1], 1, ()) }.unwrap();
    shim.refuse(&["clEnqueueNDRangeKernel"]);
    drop(gate);
    for outcome in [
        launched.wait(),
        rt.memcpy_from_symbol(&PRODUCED).map(drop),
        rt.synchronize(),
    ] {
        assert_error(outcome, Driver, &["clEnqueueNDRangeKernel failed"]);
    }
}

#[test]
fn a_held_launch_still_starts_after_the_driver_has_been_silent_about_its_event() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let produce = rt.build(SOURCE).unwrap().kernel("produce").unwrap();
    let gate = Gate::closed(&rt);
    // SAFETY: one work-item changes a symbol.
    let launched = unsafe { produce.launch_after(&rt, &[&gate.1], 1, ()) }.unwrap();
    // A wait for this, unlike the library's own waits, does not send held commands.
    let exported = launched.to_opencl3().unwrap();

    shim.refuse_next_calls("clGetEventInfo", ATTEMPTS);
    // One question finds that the gate is still closed, and the next shows that it is watched again.
    let questions = || shim.traffic().calls_of("clGetEventInfo");
    let so_far = questions();
    wait_until(|| questions() >= so_far + 2);

    drop(gate);
    returns(|| exported.wait()).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&PRODUCED).unwrap(), 11);
}

#[test]
fn the_programs_commands_stay_behind_a_held_launch_that_the_driver_is_silent_about() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let produce = rt.build(SOURCE).unwrap().kernel("produce").unwrap();
    let queue = rt.opencl3_queue().unwrap();
    // With the symbols on the device, the held launch is the only command that has a placeholder.
    // SAFETY: one work-item changes a symbol.
    unsafe { produce.launch(1, ()) }.unwrap();
    rt.synchronize().unwrap();
    shim.trace();
    let gate = Gate::closed(&rt);
    // SAFETY: one work-item changes a symbol, and the marker waits for no event.
    let theirs = unsafe {
        produce.launch_after(&rt, &[&gate.1], 1, ()).unwrap();
        queue.enqueue_marker_with_wait_list(&[]).unwrap()
    };
    shim.hold_next_launch();
    drop(gate);
    // This also waits for the launch to be sent. The shim's own hold is not traced.
    assert!(!shim.is_blocked("clEnqueueNDRangeKernel"));

    shim.refuse_next_calls("clGetEventInfo", ATTEMPTS);
    let is_blocked = || shim.is_blocked("clEnqueueMarkerWithWaitList");
    wait_until(|| shim.is_waiting() || !is_blocked());
    let has_stayed_behind = is_blocked();
    // A panic before this would leave the runtime's drop waiting for the launch.
    shim.resume();
    assert!(has_stayed_behind);
    returns(|| theirs.wait()).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&PRODUCED).unwrap(), 21);
}

#[test]
fn borrowed_memory_is_not_given_back_until_the_driver_says_that_it_is_done() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    shim.hold_next_launch();
    launch(&program, "consume", 1, &out);
    shim.refuse(&["clWaitForEvents", "clGetEventInfo", "clFinish"]);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| rt.download(&out));
        while shim.traffic().calls_of("clWaitForEvents") < 300 && !reader.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(!reader.is_finished());
        shim.refuse(&[]);
        shim.resume();
        assert_eq!(reader.join().unwrap().unwrap(), [1]);
    });
}

#[test]
fn staged_and_owned_memory_outlast_a_wait_that_fails() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = resilient();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    let (staged, owned) = (
        rt.zeros::<i32>(30 * 16_000).unwrap(),
        rt.zeros::<i32>(20_000).unwrap(),
    );
    shim.hold_next_launch();
    launch(&program, "consume", 1, &out);
    let pending = rt.upload_async(&owned, 0, vec![5; 20_000]).unwrap();
    shim.refuse(&["clWaitForEvents", "clGetEventInfo", "clFinish"]);
    assert_error(pending.wait(), Driver, &["clGetEventInfo"]);
    // Had the transfer's memory been freed, this would now be in it.
    let litter = vec![vec![-1; 20_000]; 4];
    (0..30).for_each(|part| {
        rt.upload_at(&staged, part * 16_000, &[part as i32; 16_000])
            .unwrap()
    });
    assert_error(rt.synchronize(), Driver, &["clGetEventInfo"]);
    shim.refuse(&[]);
    shim.resume();
    assert!(
        rt.download(&staged)
            .unwrap()
            .into_iter()
            .eq((0..30).flat_map(|part| [part; 16_000]))
    );
    assert!(rt.download(&owned).unwrap() == [5; 20_000] && litter.concat() == [-1; 80_000]);
}

#[test]
fn a_status_of_complete_is_not_taken_for_a_synchronization_point() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    skip_on(&rt, Quirk::WAITS_LOCK_QUEUE);
    let (program, stream, out) = (
        rt.build(SOURCE).unwrap(),
        rt.stream().unwrap(),
        rt.upload(&[0]).unwrap(),
    );
    // SAFETY: one work-item changes one symbol.
    let produced = unsafe {
        program
            .kernel("produce")
            .unwrap()
            .launch_after(&stream, &[], 1, ())
    }
    .unwrap()
    .to_opencl3()
    .unwrap();
    returns(|| while produced.command_execution_status().unwrap().0 > 0 {});
    assert_eq!(
        shim.during(|| launch(&program, "consume", 1, &out))
            .calls_of("clWaitForEvents"),
        1
    );
    assert_eq!(rt.download(&out).unwrap(), [11]);
}
