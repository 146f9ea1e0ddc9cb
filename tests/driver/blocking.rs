//! While one thread waits for the device or the compiler, the others go on.
//!
//! The shim holds a launch up without the library's knowledge, which is how a long kernel looks to it.

use std::time::Duration;

use support::shim::Shim;
use support::*;
use symbols_runtime::__private::{has_shared_queue, pretend, with_profile};
use symbols_runtime::{
    Buffer, DeviceState, PerItem, Program, Ragged, Result, Runtime, UChar4, device_symbol,
};

#[derive(DeviceState)]
struct Scene {
    rows: Ragged<i32>,
}

#[device_symbol]
static SLOW_RESULT: i32;
#[device_symbol]
static BYSTANDER: i32;
#[device_symbol(constant)]
static BY_VALUE: i32;
#[device_symbol]
static BULK: [i32; 20_000];
#[device_symbol]
static ROWS: Ragged<i32>;
#[device_symbol]
static SCENE: Scene;
#[device_symbol]
static PAIRS: [i32; 16];
#[device_symbol]
static OWN_ROW: PerItem<[i32; 4]>;
#[device_symbol]
static REPLACED: Buffer<i32>;

const SOURCE: &str = "
    kernel void slow(global int *out) { *out = SLOW_RESULT = 5; }
    kernel void take(global int *out) { *out = BY_VALUE + 1; }";

/// Runs `waiter` until it is stuck in the driver, then `bystander`, and then lets `waiter` finish.
fn while_stuck<T: Send>(
    shim: Shim,
    rt: &Runtime,
    waiter: impl FnOnce() -> T + Send,
    bystander: impl FnOnce() + Send,
) -> T {
    std::thread::scope(|scope| {
        let waiter = scope.spawn(waiter);
        // Twice, since a wait for what has ended is seen for a moment.
        let is_soon_waiting = || {
            std::thread::sleep(Duration::from_millis(10));
            shim.is_waiting()
        };
        wait_until(|| (0..2).all(|_| is_soon_waiting()) || waiter.is_finished());
        assert!(!waiter.is_finished(), "it had nothing to wait for");
        returns(|| {
            rt.memcpy_to_symbol(&BYSTANDER, &3).unwrap();
            assert_eq!(rt.memcpy_from_symbol(&BYSTANDER).unwrap(), 3);
            bystander();
        });
        assert!(!waiter.is_finished());
        shim.resume();
        waiter.join().unwrap()
    })
}

/// Checks `wait` behind a slow launch, on one stream and on several, and with NVIDIA's way of waiting.
fn behind_a_slow_launch(
    can_enqueue: bool,
    wait: impl Fn(&Runtime, &Program, &Buffer<i32>) -> Result<bool> + Sync,
) {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    skip_on(&runtime(), Quirk::CANNOT_HOLD_A_QUEUE);
    for (rt, has_streams) in [
        (runtime(), false),
        (runtime(), true),
        (like_nvidia(), false),
    ] {
        let (program, stream) = (
            rt.build(SOURCE).unwrap(),
            has_streams.then(|| rt.stream().unwrap()),
        );
        let (out, apart) = (rt.zeros(1).unwrap(), rt.zeros::<i32>(1).unwrap());
        rt.memcpy_to_symbol(&ROWS, &[[1, 2]].into_iter().collect())
            .and_then(|()| rt.synchronize())
            .unwrap();
        shim.hold_next_launch();
        launch(&program, "slow", 1, &out);
        let bystander = || match &stream {
            Some(stream) => {
                assert_eq!(
                    stream
                        .upload_at(&apart, 0, &[9])
                        .and_then(|()| stream.download(&apart))
                        .unwrap(),
                    [9]
                )
            }
            None if can_enqueue => rt.upload_at(&apart, 0, &[9]).unwrap(),
            None => {}
        };
        assert!(while_stuck(shim, &rt, || wait(&rt, &program, &out), bystander).unwrap());
        assert_eq!(
            rt.download(&apart).unwrap(),
            [if can_enqueue || has_streams { 9 } else { 0 }]
        );
    }
}

fn long_rows() -> Ragged<i32> {
    [vec![1; 20_000], vec![2]].into_iter().collect()
}

#[test]
fn during_a_read_of_a_buffer() {
    behind_a_slow_launch(true, |rt, _, out| Ok(rt.download(out)? == [5]));
}

#[test]
fn during_a_read_of_a_symbol() {
    behind_a_slow_launch(true, |rt, _, _| {
        Ok(rt.memcpy_from_symbol(&SLOW_RESULT)? == 5)
    });
}

#[test]
fn during_a_large_write() {
    behind_a_slow_launch(true, |rt, _, _| {
        rt.memcpy_to_symbol_at(&BULK, 0, &[4; 20_000])?;
        Ok(rt.memcpy_from_symbol_to_vec(&BULK)? == [4; 20_000])
    });
}

#[test]
fn during_a_write_of_an_image() {
    let pixels = [UChar4::splat(8); 4];
    behind_a_slow_launch(true, |rt, _, _| {
        Ok(rt.download_image(&rt.upload_image([2, 2], &pixels)?)? == pixels)
    });
}

#[test]
fn during_a_read_of_a_ragged_table() {
    behind_a_slow_launch(true, |rt, _, _| {
        Ok(rt.memcpy_from_symbol(&ROWS)?[0] == [1, 2])
    });
}

#[test]
fn during_a_write_of_a_ragged_table() {
    behind_a_slow_launch(true, |rt, _, _| {
        rt.memcpy_to_symbol(&ROWS, &long_rows())?;
        Ok(rt.memcpy_from_symbol(&ROWS)? == long_rows())
    });
}

#[test]
fn during_a_write_of_program_state() {
    behind_a_slow_launch(true, |rt, _, _| {
        rt.memcpy_to_symbol(&SCENE, &Scene { rows: long_rows() })?;
        Ok(rt.memcpy_from_symbol(&SCENE.rows)? == long_rows())
    });
}

#[test]
fn during_a_launch_whose_value_the_device_sets() {
    behind_a_slow_launch(true, |rt, program, out| {
        rt.memcpy_buffer_to_symbol(&BY_VALUE, out, 0)?;
        try_launch(program, "take", 1, out)?;
        Ok(rt.download(out)? == [6])
    });
}

#[test]
fn during_a_synchronization() {
    behind_a_slow_launch(true, |rt, _, _| rt.synchronize().map(|()| true));
}

#[test]
fn during_back_pressure() {
    behind_a_slow_launch(false, |rt, _, _| {
        (0..40)
            .try_for_each(|round| rt.memcpy_to_symbol_at(&BULK, 0, &[round; 16_000]))
            .map(|()| true)
    });
}

#[test]
fn a_queue_is_given_no_more_than_it_takes_without_blocking() {
    let Some(shim) = Shim::without_checks() else {
        return;
    };
    let rt = like_nvidia();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    shim.hold_next_launch();
    let launches = || shim.traffic().calls_of("clEnqueueNDRangeKernel");
    while_stuck(
        shim,
        &rt,
        || (0..2000).for_each(|_| launch(&program, "take", 1, &out)),
        || assert!((500..1000).contains(&launches())),
    );
    assert_eq!(launches(), 2000);
}

#[test]
fn a_queue_that_is_shared_as_a_blocking_read_starts_does_not_hold_that_up() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = like_nvidia();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let out = rt.upload(&[4]).unwrap();
    shim.stall("clEnqueueReadBuffer");
    returns(|| {
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| rt.download(&out));
            wait_until(|| shim.is_waiting());
            rt.upload_at(&out, 0, &[9]).unwrap();
            scope.spawn(|| rt.opencl3_queue().map(drop).unwrap());
            wait_until(|| has_shared_queue(&rt).unwrap());
            shim.resume();
            assert_eq!(reader.join().unwrap().unwrap(), [4]);
        });
    });
    assert_eq!(rt.download(&out).unwrap(), [9]);
}

#[test]
fn held_commands_on_a_shared_queue_are_not_all_watched_at_once() {
    const LAUNCHES: u64 = 300;
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (program, out) = (rt.build(SOURCE).unwrap(), rt.zeros::<i32>(1).unwrap());
    let (_queue, gate) = (rt.opencl3_queue().unwrap(), Gate::closed(&rt));
    rt.wait_for(&[&gate.1]).unwrap();
    (0..LAUNCHES).for_each(|_| launch(&program, "slow", 1, &out));
    let traffic = shim.during(|| {
        drop(gate);
        assert_eq!(rt.download(&out).unwrap(), [5]);
    });
    assert!(
        traffic.calls_of("clGetEventInfo") < 30 * LAUNCHES,
        "{traffic:?}"
    );
}

#[test]
fn while_the_librarys_own_kernels_are_built() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    skip_on(&runtime(), Quirk::CALLED_IN_TURNS);
    skip_on(&runtime(), Quirk::NO_INDEXED_ARGUMENTS);
    if !is_optimizing() {
        skip("they are not used with optimisations off");
    }
    let rt = pretend(
        &with_profile(runtime().device(), |profile| {
            profile.scatters_after = Some(64)
        }),
        |device| device.is_gpu = true,
    )
    .unwrap();
    let pairs = rt
        .build("kernel void k() { for (int i = 0; i < 16; i += 2) PAIRS[i + 1] += PAIRS[i]; }")
        .unwrap();
    shim.stall("clBuildProgram");
    let step = |_| {
        (0..8).for_each(|pair| rt.memcpy_to_symbol_at(&PAIRS, 2 * pair, &[1]).unwrap());
        launch(&pairs, "k", 1, ());
    };
    while_stuck(shim, &rt, || (0..100).for_each(step), || step(0));
    assert_eq!(rt.memcpy_from_symbol(&PAIRS.at(15).unwrap()).unwrap(), 101);

    let rt = pretend(rt.device(), |_| {}).unwrap();
    launch(
        &rt.build("kernel void k() { OWN_ROW[2] = 7 + get_global_id(0); }")
            .unwrap(),
        "k",
        2,
        (),
    );
    let (pointing, out) = (
        rt.build("kernel void k(global int *out) { global int *row = OWN_ROW; out[get_global_id(0)] = row[2]; }"),
        rt.zeros::<i32>(2).unwrap(),
    );
    shim.stall("clBuildProgram");
    while_stuck(
        shim,
        &rt,
        || launch(&pointing.unwrap(), "k", 2, &out),
        || rt.synchronize().unwrap(),
    );
    assert_eq!(rt.download(&out).unwrap(), [7, 8]);
}

/// NVIDIA's driver waits for the device to be idle in that call.
#[test]
fn while_a_replaced_buffer_is_released() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    skip_on(&rt, Quirk::CALLED_IN_TURNS);
    rt.bind(&REPLACED, &rt.upload(&[1]).unwrap()).unwrap();
    shim.stall("clReleaseMemObject");
    while_stuck(
        shim,
        &rt,
        || rt.unbind(&REPLACED),
        || rt.synchronize().unwrap(),
    )
    .unwrap();
}
