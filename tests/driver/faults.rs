//! Drivers that fail, events that fail, threads that panic, and objects that are dropped too early.

use std::any::Any;
use std::ptr::null;

use opencl3::error_codes::CL_OUT_OF_RESOURCES;
use support::shim::Shim;
use support::*;
use symbols_runtime::{
    Device, ErrorKind, Image2d, Int4, Kernel, PerItem, Result, Runtime, Sampler, SamplerOptions,
    Stream, device_symbol,
};

#[device_symbol]
static SMALL: i32;
#[device_symbol]
static COUNT: i32;
#[device_symbol]
static LARGE: [i32; 20_000];
#[device_symbol(scratch)]
static KEPT: PerItem<i32>;
#[device_symbol]
static PICTURE: Image2d<Int4>;
#[device_symbol]
static NEAREST: Sampler;

/// Runs `scenario` with its first driver call failing, then its second, and so on until it has no more.
/// Returns the entry points that failed.
fn sweep(shim: Shim, mut scenario: impl FnMut(&dyn Fn())) -> Vec<&'static str> {
    let mut failed = Vec::new();
    for nth in 1.. {
        scenario(&|| shim.fail_call(nth));
        let call = shim.failed_call();
        shim.fail_call(0);
        let is_release = call.is_some_and(|call| call.starts_with("clRelease"));
        assert_eq!(
            shim.take_references(),
            i64::from(is_release),
            "references left after call {nth}, {call:?}, failed"
        );
        let Some(call) = call else { break };
        failed.push(call);
    }
    failed
}

/// Makes a call, and makes it again if it reports the injected fault.
#[track_caller]
fn retry<T>(shim: Shim, mut call: impl FnMut() -> Result<T>) -> T {
    let error = match call() {
        Ok(value) => return value,
        Err(error) => error,
    };
    let cause = shim
        .failed_call()
        .unwrap_or_else(|| panic!("nothing was injected: {error}"));
    assert!(
        error
            .to_string()
            .contains(&format!("{cause} failed with CL_OUT_OF_RESOURCES")),
        "{cause}: {error}"
    );
    assert_eq!(
        (error.kind(), error.driver_code()),
        (ErrorKind::Driver, Some(CL_OUT_OF_RESOURCES)),
        "{error}"
    );
    call().unwrap()
}

#[track_caller]
fn assert_covers(failed: &[&str], entry_points: &str) {
    for name in entry_points.split_whitespace() {
        assert!(failed.contains(&name), "{name} never failed");
    }
}

fn on(stream: &Stream, count: &Kernel) -> Result<()> {
    // SAFETY: one work-item changes one symbol.
    unsafe { count.launch_on(stream, 1, ()) }
}

#[test]
fn every_call_of_setting_up_can_fail() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let failed = sweep(shim, |arm| {
        arm();
        assert!(!retry(shim, Device::all).is_empty());
    });
    assert_covers(&failed, "clGetPlatformIDs clGetDeviceIDs clGetDeviceInfo");

    // SAFETY: this process runs one test, and the driver's threads are idle. With no cache, every runtime probes.
    unsafe { std::env::set_var("SYMBOLS_CACHE_DIR", "") };
    let (device, source) = (
        runtime().device().clone(),
        "#ifdef __OPENCL_VERSION__\nkernel void count() {}\n#endif",
    );
    let failed = sweep(shim, |arm| {
        arm();
        let rt = retry(shim, || Runtime::on_device(&device));
        let program = retry(shim, || rt.build(source));
        assert_eq!(retry(shim, || program.kernel("count")).name(), "count");
    });
    assert_covers(
        &failed,
        "clCreateContext clCreateCommandQueue clBuildProgram clCreateKernel clEnqueueNDRangeKernel",
    );
}

/// With every failed call made again, the results are those of a run with no fault: nothing is lost or done twice.
fn work(shim: Shim, rt: &Runtime, stream: &Stream, gather: &Kernel) {
    let out = retry(shim, || rt.zeros::<i32>(1));
    let image = retry(shim, || rt.upload_image([1, 1], &[Int4::splat(100)]));
    rt.bind(&PICTURE, &image).unwrap();
    rt.bind(
        &NEAREST,
        &retry(shim, || rt.sampler(SamplerOptions::default())),
    )
    .unwrap();
    retry(shim, || {
        rt.memcpy_to_symbol_at(&LARGE, 0, &vec![10; 19_000])
    });
    for (stream, small) in [(&**rt, 1), (stream, 2)] {
        rt.memcpy_to_symbol(&SMALL, &small).unwrap();
        // SAFETY: one work-item writes one element.
        let launch = || unsafe { gather.launch_on(stream, 1, &out) };
        retry(shim, || match launch() {
            // Only the read of a checked launch's record has failed, so the kernel must not run again.
            Err(error) if is_checking_all() && error.to_string().contains("it has started") => {
                Ok(())
            }
            outcome => outcome,
        });
        assert_eq!(retry(shim, || rt.download(&out)), [110 + small]);
    }
    retry(shim, || {
        stream
            .memcpy_to_symbol_async(&LARGE, vec![20; 20_000])?
            .wait()
    });
    retry(shim, || rt.memcpy_symbol_to_symbol(&LARGE.at(1)?, &COUNT));
    assert_eq!(
        retry(shim, || block_on(stream.memcpy_from_symbol_async(&LARGE)?))[..3],
        [20, 2, 20]
    );
    retry(shim, || stream.record()?.wait());
    assert_eq!(
        retry(shim, || rt.download_image(&image)),
        [Int4::splat(100)]
    );
    assert_eq!(retry(shim, || stream.memcpy_from_symbol(&COUNT)), 2);
    retry(shim, || rt.synchronize());
}

#[test]
fn every_call_of_steady_work_can_fail() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    for (make, has_streams) in [
        (runtime as fn() -> Runtime, false),
        (runtime, true),
        (like_nvidia, false),
    ] {
        let rt = make();
        let (program, stream) = (
            build(&rt, "faults.cl"),
            if has_streams {
                rt.stream().unwrap()
            } else {
                (*rt).clone()
            },
        );
        // A stream holds on to samplers for a while, so those are counted once it is gone.
        let mut failed = Vec::new();
        for nth in 1.. {
            let gather = program.kernel("gather").unwrap();
            rt.reset().unwrap();
            shim.fail_call(nth);
            work(shim, &rt, &stream, &gather);
            let call = shim.failed_call();
            shim.fail_call(0);
            let Some(call) = call else { break };
            failed.push(call);
        }
        assert_covers(
            &failed,
            "clCreateBuffer clCreateImage clSetKernelArg clEnqueueWriteBuffer clWaitForEvents clFlush",
        );
        drop((rt, program, stream));
        let releases = failed
            .iter()
            .filter(|call| call.starts_with("clRelease"))
            .count() as i64;
        assert_eq!(shim.take_references(), releases);
    }
}

#[test]
fn every_call_of_making_and_dropping_streams_can_fail() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let device = runtime().device().clone();
    let failed = sweep(shim, |arm| {
        let rt = Runtime::on_device(&device).unwrap();
        let buffer = rt.zeros::<i32>(20_000).unwrap();
        arm();
        let stream = retry(shim, || rt.stream());
        retry(shim, || stream.wait_for(&[&rt.record()?]));
        drop(retry(shim, || {
            stream.upload_async(&buffer, 0, vec![3; 20_000])
        }));
        retry(shim, || rt.upload_at(&buffer, 0, &[4]));
        assert_eq!(retry(shim, || stream.download(&buffer))[..2], [4, 3]);
    });
    // Which calls are made depends on how far the device has got, so a sweep can miss one that is made only once, late.
    assert_covers(&failed, "clCreateCommandQueue clFlush clReleaseEvent");
}

#[test]
fn an_event_that_fails_is_reported_and_the_runtime_goes_on() {
    let rt = runtime();
    let (count, stream) = (
        build(&rt, "faults.cl").kernel("count").unwrap(),
        rt.stream().unwrap(),
    );
    let gate = Gate::closed(&rt);
    if !Gate::can_hold(&rt) {
        gate.end(CL_OUT_OF_RESOURCES);
    }
    // SAFETY: one work-item changes one symbol.
    let launched = unsafe { count.launch_after(&stream, &[&gate.1], 1, ()) }.unwrap();
    gate.end(CL_OUT_OF_RESOURCES);

    for outcome in [
        gate.1.wait(),
        launched.wait(),
        launched.is_complete().map(drop),
        block_on(launched),
    ] {
        assert_error(outcome, ErrorKind::Driver, &["failed with CL_"]);
    }
    assert_error(rt.synchronize(), ErrorKind::Driver, &["failed with CL_"]);
    on(&rt, &count).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&COUNT).unwrap(), 1);
}

#[test]
fn objects_can_be_dropped_in_any_order_with_work_in_flight() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let device = runtime().device().clone();
    for mut order in 0..(1..=5).product() {
        let rt = Runtime::on_device(&device).unwrap();
        let program = rt
            .build("kernel void k(global int *out) { *out += SMALL; }")
            .unwrap();
        let (kernel, buffer, stream) = (
            program.kernel("k").unwrap(),
            rt.upload(&[1]).unwrap(),
            rt.stream().unwrap(),
        );
        let mut gate = Some(Gate::new(&rt));
        stream.wait_for(&[&gate.as_ref().unwrap().1]).unwrap();
        for small in [10, 100] {
            rt.memcpy_to_symbol(&SMALL, &small).unwrap();
            // SAFETY: one work-item changes one element.
            unsafe { kernel.launch_on(&stream, 1, &buffer) }.unwrap();
        }
        let result = stream.download_async(&buffer).unwrap();
        let mut objects: Vec<Box<dyn Any>> = vec![
            Box::new(rt),
            Box::new(program),
            Box::new(kernel),
            Box::new(stream),
            Box::new(buffer),
        ];
        while let left @ 1.. = objects.len() {
            let object = objects.remove(order % left);
            order /= left;
            // The last handle to the runtime waits for its work.
            if objects
                .iter()
                .all(|other| other.is::<symbols_runtime::Buffer<i32>>())
            {
                drop(gate.take());
            }
            drop(object);
        }
        assert_eq!(result.wait().unwrap(), [111]);
        assert_eq!(shim.take_settled_references(), 0);
    }
}

#[test]
fn a_panic_in_one_thread_leaves_the_others_working() {
    let rt = runtime();
    let (count, stream) = (
        build(&rt, "faults.cl").kernel("count").unwrap(),
        rt.stream().unwrap(),
    );
    let panics = |step: &(dyn Fn() -> Result<()> + Sync)| {
        std::thread::scope(|scope| scope.spawn(step).join().is_err())
    };
    assert!(panics(&|| rt.atomically(
        || on(&stream, &count).map(|()| panic!("in a step"))
    )));
    // SAFETY: one work-item changes one symbol.
    assert!(panics(&|| unsafe {
        count.launch_by_hand(&stream, 1, |kernel, queue| {
            queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, null(), &[])?;
            panic!("after enqueueing")
        })
    }));
    on(&rt, &count).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&COUNT).unwrap(), 3);
}
