//! A program that already has its own opencl3 objects.

use std::ptr::{null, null_mut};

#[cfg(unix)]
use support::shim::Shim;
use support::*;
use symbols_runtime::ErrorKind::{Driver, InvalidArgument, OutOfBounds};
use symbols_runtime::opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue,
};
use symbols_runtime::opencl3::context::Context;
#[cfg(unix)]
use symbols_runtime::opencl3::event::CL_COMPLETE;
use symbols_runtime::opencl3::memory::{self, CL_MEM_READ_WRITE};
use symbols_runtime::opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use symbols_runtime::{Float4, Kernel, Runtime, SamplerOptions, UChar4};

use crate::streams::{SHARED, VALUE};

/// A context on the device under test, with an in-order queue, and an out-of-order one if the device has those.
fn own_objects() -> (Context, Vec<CommandQueue>) {
    let device = symbols_runtime::opencl3::device::Device::new(
        runtime().opencl3_context().unwrap().default_device(),
    );
    let context = Context::from_device(&device).unwrap();
    let mut properties = vec![
        0,
        device.queue_on_host_properties().unwrap() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    ];
    properties.dedup();
    #[allow(deprecated)]
    let queues = properties
        .into_iter()
        .map(|properties| CommandQueue::create_default(&context, properties).unwrap())
        .collect();
    (context, queues)
}

fn adopt(context: &Context, queue: &CommandQueue) -> Runtime {
    // SAFETY: both are alive.
    unsafe { Runtime::from_opencl3(context, queue) }.unwrap()
}

fn own_buffer(context: &Context, length: usize) -> memory::Buffer<i32> {
    // SAFETY: there is no host pointer.
    unsafe { memory::Buffer::create(context, CL_MEM_READ_WRITE, length, null_mut()) }.unwrap()
}

#[test]
fn calls_stay_in_order_on_either_kind_of_queue() {
    let (context, queues) = own_objects();
    let runtimes: Vec<_> = queues.iter().map(|queue| adopt(&context, queue)).collect();
    drop((context, queues));
    for rt in runtimes {
        let (program, busy) = (build(&rt, "streams.cl"), rt.zeros::<u32>(1).unwrap());
        let outs: Vec<_> = (0..20).map(|_| rt.zeros::<i32>(1).unwrap()).collect();
        launch(&program, "spin", 1, &busy);
        for (out, step) in outs.iter().zip(0..) {
            rt.memcpy_to_symbol(&VALUE, &step).unwrap();
            launch(&program, "grow", 1, ());
            launch(&program, "report", 1, out);
        }
        assert!(
            outs.iter()
                .map(|out| rt.download(out).unwrap()[0])
                .eq((0..20).map(|step| 10 * step + 2))
        );
    }
}

/// The program's own write and read stand where an acquire and a release of an OpenGL buffer would.
#[test]
fn a_foreign_buffer_is_bound_between_the_programs_own_commands() {
    let (context, queues) = own_objects();
    for queue in &queues {
        #[allow(deprecated)]
        let theirs = CommandQueue::create_default(&context, 0).unwrap();
        let (rt, mut shared, mut result) =
            (adopt(&context, queue), own_buffer(&context, 2), [0; 2]);
        let (add, gate) = (
            build(&rt, "streams.cl").kernel("add").unwrap(),
            Gate::new(&rt),
        );
        let held = gate.1.to_opencl3().unwrap();
        // SAFETY: events order the write, the launch over the second element, and the read. The data is static.
        unsafe {
            let acquired = theirs
                .enqueue_write_buffer(&mut shared, CL_NON_BLOCKING, 0, &[100, 5], &[held.get()])
                .unwrap();
            let buffer = rt.adopt_buffer::<i32>(&shared).unwrap();
            rt.bind(&SHARED, &buffer).unwrap();
            let grid = symbols_runtime::Grid::new(1).offset(1);
            let done = add
                .launch_after(
                    &rt,
                    &[&rt.adopt_event(&acquired).unwrap()],
                    grid,
                    (&buffer, 10),
                )
                .unwrap()
                .to_opencl3()
                .unwrap();
            drop(gate);
            theirs
                .enqueue_read_buffer(&shared, CL_BLOCKING, 0, &mut result, &[done.get()])
                .unwrap();
        }
        assert_eq!(result, [100, 126]);
    }
}

#[cfg(unix)]
#[test]
fn the_programs_barriers_order_a_held_launch_on_either_kind_of_queue() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let (context, queues) = own_objects();
    for queue in &queues {
        let rt = adopt(&context, queue);
        skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
        let (add, data) = (
            build(&rt, "streams.cl").kernel("add").unwrap(),
            rt.upload(&[1]).unwrap(),
        );
        let (mut theirs, mut result) = (data.to_opencl3().unwrap(), [0]);
        rt.bind(&SHARED, &rt.upload(&[100]).unwrap()).unwrap();
        // Whichever opens first, the command behind the other must not be free to run.
        for (first, still_blocked) in [(0, "clEnqueueReadBuffer"), (1, "clEnqueueNDRangeKernel")] {
            shim.trace();
            let gates = [Gate::closed(&rt), Gate::closed(&rt)];
            let held = gates[0].1.to_opencl3().unwrap();
            // SAFETY: barriers order the write, the launch and the read, which is waited for. The data is static.
            let read = unsafe {
                queue
                    .enqueue_write_buffer(&mut theirs, CL_NON_BLOCKING, 0, &[5], &[held.get()])
                    .unwrap();
                queue.enqueue_barrier_with_wait_list(&[]).unwrap();
                add.launch_after(&rt, &[&gates[1].1], 1, (&data, 10))
                    .unwrap();
                queue.enqueue_barrier_with_wait_list(&[]).unwrap();
                queue
                    .enqueue_read_buffer(&theirs, CL_NON_BLOCKING, 0, &mut result, &[])
                    .unwrap()
            };
            queue.flush().unwrap();
            gates[first].end(CL_COMPLETE);
            assert!(shim.is_blocked(still_blocked));
            drop(gates);
            read.wait().unwrap();
            assert_eq!(result, [126]);
        }
    }
}

#[test]
fn held_work_does_not_wait_for_the_programs_unordered_commands() {
    let (context, queues) = own_objects();
    let Some(queue) = queues.get(1) else {
        skip("the device has no out-of-order queues")
    };
    let rt = adopt(&context, queue);
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    skip_on(&rt, Quirk::RUNS_EVERY_QUEUE_IN_ORDER);
    let (data, late, gate) = (
        rt.upload(&[3]).unwrap(),
        Gate::closed(&rt),
        Gate::closed(&rt),
    );
    // SAFETY: the event is alive.
    unsafe { queue.enqueue_marker_with_wait_list(&[late.1.to_opencl3().unwrap().get()]) }.unwrap();
    rt.wait_for(&[&gate.1]).unwrap();
    rt.upload_at(&data, 0, &[4]).unwrap();
    drop(gate);
    assert_eq!(returns(|| rt.download(&data)).unwrap(), [4]);
}

#[test]
fn a_kernel_can_be_enqueued_by_hand() {
    let (context, queues) = own_objects();
    for queue in &queues {
        let rt = adopt(&context, queue);
        let (program, data) = (build(&rt, "streams.cl"), rt.upload(&[1, 2]).unwrap());
        let (add, theirs) = (program.kernel("add").unwrap(), data.to_opencl3().unwrap());
        rt.bind(&SHARED, &rt.upload(&[100]).unwrap()).unwrap();
        launch(&program, "add", 2, (&data, 1));
        rt.memcpy_to_symbol(&VALUE, &5).unwrap();
        // SAFETY: two work-items change two elements, and then one changes a symbol.
        unsafe {
            add.launch_by_hand(&rt, 2, |kernel, queue| {
                kernel.set_arg(Kernel::FIRST_ARGUMENT, &memory::ClMem::get(&theirs))?;
                kernel.set_arg(Kernel::FIRST_ARGUMENT + 1, &1000)?;
                queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &2, null(), &[])
            })
            .unwrap();
            let grow = program.kernel("grow").unwrap();
            grow.launch_by_hand(&rt, 1, |kernel, queue| {
                queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, null(), &[])
            })
            .unwrap();
            assert_error(
                grow.launch_by_hand(&rt, 1, |kernel, _| kernel.set_arg(9, &0)),
                Driver,
                &["`grow`", "CL_INVALID_ARG_INDEX"],
            );
        }
        assert_eq!(rt.memcpy_from_symbol(&VALUE).unwrap(), 52);
        launch(&program, "add", 2, (&data, 1));
        assert_eq!(rt.download(&data).unwrap(), [2363, 2364]);
    }
}

#[cfg(unix)]
#[test]
fn later_calls_wait_for_a_launch_by_hand_behind_work_in_flight() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let (context, queues) = own_objects();
    for queue in &queues {
        let rt = adopt(&context, queue);
        skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
        let grow = build(&rt, "streams.cl").kernel("grow").unwrap();
        shim.trace();
        let gates = [Gate::closed(&rt), Gate::closed(&rt)];
        let held = gates.each_ref().map(|gate| gate.1.to_opencl3().unwrap());
        rt.memcpy_to_symbol(&VALUE, &5).unwrap();
        // SAFETY: the events are alive, and one work-item changes a symbol.
        unsafe {
            let acquired = queue
                .enqueue_marker_with_wait_list(&[held[0].get()])
                .unwrap();
            grow.launch_after(&rt, &[&rt.adopt_event(&acquired).unwrap()], 1, ())
                .unwrap();
            grow.launch_by_hand(&rt, 1, |kernel, queue| {
                queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, null(), &[held[1].get()])
            })
            .unwrap();
        }
        let read = rt.memcpy_from_symbol_async(&VALUE).unwrap();
        gates[0].end(CL_COMPLETE);
        assert!(shim.is_blocked("clEnqueueReadBuffer"));
        drop(gates);
        assert!(!shim.is_blocked("clEnqueueReadBuffer"));
        assert_eq!(read.wait().unwrap(), [522]);
    }
}

#[test]
fn objects_go_both_ways_and_wrong_ones_are_refused() {
    let (rt, (context, queues)) = (runtime(), own_objects());
    let image = rt
        .upload_image([2, 1], &[UChar4::splat(3); 2])
        .unwrap()
        .to_opencl3()
        .unwrap();
    let (buffer, sampler) = (
        rt.zeros::<i32>(3).unwrap().to_opencl3().unwrap(),
        rt.sampler(SamplerOptions::default()).unwrap(),
    );
    // SAFETY: every object is alive, and is used in no other way meanwhile.
    unsafe {
        let again = rt.adopt_image::<UChar4, 2>(&image).unwrap();
        assert_eq!(
            (again.size(), rt.download_image(&again).unwrap()),
            ([2, 1], vec![UChar4::splat(3); 2])
        );
        rt.adopt_sampler(&sampler.to_opencl3().unwrap()).unwrap();
        assert_error(
            rt.adopt_image::<Float4, 2>(&image),
            InvalidArgument,
            &["channel"],
        );
        assert_error(
            rt.adopt_image::<UChar4, 3>(&image),
            InvalidArgument,
            &["not a 3D image"],
        );
        assert_error(
            rt.adopt_buffer::<i32>(&image),
            InvalidArgument,
            &["not a buffer"],
        );
        assert_error(rt.adopt_buffer::<i64>(&buffer), OutOfBounds, &["12 bytes"]);
        assert_error(
            rt.adopt_buffer::<i32>(&own_buffer(&context, 1)),
            InvalidArgument,
            &["another context"],
        );
        assert_error(
            Runtime::from_opencl3(&rt.opencl3_context().unwrap(), &queues[0]),
            InvalidArgument,
            &["another context"],
        );
    }
}
