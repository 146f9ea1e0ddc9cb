//! Launches the application's kernels.
//!
//! A launch picks the twin for the queue's device and checks the range. If the twin's hidden arguments never change, it
//! goes straight to the driver. Otherwise the store sets them first.

use std::sync::atomic::Ordering;

use opencl_sys::*;
use symbols_source::extents::Extent;

use super::{Given, GivenCell, KERNELS, Kernel, OnDevice, Range, Twin};
use crate::driver::{Id, Raw, call, get};
use crate::error::{Result, fail};
use crate::plan::{Argument, KernelPlan};
use crate::store::{Launch, Reach, extent_of};

impl Twin {
    fn launch<'a>(&'a self, queue: Raw, reach: &'a Reach) -> Launch<'a> {
        Launch {
            queue,
            reach,
            kernel: self.handle,
            plan: &self.plan,
            version: &self.version,
        }
    }

    /// Whether all of its hidden arguments were set when it was made.
    fn is_fixed(&self) -> bool {
        self.plan.hidden.iter().all(|it| it.is_fixed())
    }
}

impl Kernel {
    #[inline]
    unsafe fn on_queue(&self, queue: Raw) -> Result<&OnDevice> {
        // The driver refuses a queue of any other device.
        if let [only] = &self.devices[..] {
            return Ok(only);
        }
        // SAFETY: the application's queue is null, which the driver refuses, or alive with its device.
        let found = unsafe {
            let device: Id = get!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE))?;
            self.on(device.raw())
        };
        match found {
            Some(twins) => Ok(twins),
            None => fail!(
                CL_INVALID_PROGRAM_EXECUTABLE,
                "the kernel's program has not been built for the queue's device"
            ),
        }
    }

    /// The memory that the arguments lead into, if the kernel is a checked one.
    unsafe fn reach(&self, device: &OnDevice) -> Result<Reach> {
        if !device.plain.plan.hidden.contains(&Argument::Extents) {
            return Ok(Reach::default());
        }
        let extent = |given: &GivenCell| match given.get() {
            // SAFETY: the application must keep a kernel's arguments alive until it has enqueued the kernel.
            Given::Buffer(buffer) => unsafe { extent_of(buffer) },
            Given::Local { size_bytes } => Ok(Extent::of(size_bytes)),
            Given::Address => Ok(Extent::UNKNOWN),
            Given::NullBuffer | Given::Other => Ok(Extent::default()),
        };
        Ok(Reach {
            parameters: self.given.iter().map(extent).collect::<Result<_>>()?,
            is_open: self.has_indirect_memory.load(Ordering::Relaxed),
        })
    }

    /// The buffers among the arguments that the kernel may store a pointer to.
    fn stored_buffers(&self, device: &OnDevice) -> Result<Vec<Id>> {
        let plan: &KernelPlan = &device.plain.plan;
        if !plan.may_store {
            return Ok(Vec::new());
        }
        let buffer = |&index: &usize| match self.given[index].get() {
            Given::Buffer(buffer) => Some(buffer),
            _ => None,
        };
        let stored: Vec<_> = plan.stored_parameters.iter().filter_map(buffer).collect();
        // An address in or near a region is stored as a region and an offset, which the host could not follow.
        let mut arguments = plan.parameters.iter().zip(&self.given);
        let shared =
            arguments.find(|(it, given)| it.holds_pointers && given.get() == Given::Address);
        if let Some((parameter, _)) = shared
            && (!stored.is_empty() || device.executable.store.has_regions())
        {
            fail!(
                CL_INVALID_KERNEL_ARGS,
                "`{}` is shared memory that the kernel may store pointers in, which a program cannot have together with \
                 stored pointers to symbols or buffers",
                parameter.name
            );
        }
        Ok(stored)
    }
}

/// Has `enqueue` launch the application's kernel, or a twin of it. `enqueue` is given the driver's kernel,
/// the local size, and where to put its event.
#[inline]
unsafe fn launch(
    queue: Raw,
    handle: Raw,
    range: Range,
    event: *mut Raw,
    enqueue: impl Fn(Raw, *const usize, *mut Raw) -> Result,
) -> Result {
    // SAFETY: the application has a reference to its kernel throughout the call.
    let Some(kernel) = (unsafe { KERNELS.borrow(handle) }) else {
        return enqueue(handle, range.local, event);
    };
    // SAFETY: the queue is the application's.
    let device = unsafe { kernel.on_queue(queue) }?;
    // SAFETY: the range is the application's.
    let chosen = unsafe { device.limits.check(kernel, range) }?;
    let enqueue = |twin, event| enqueue(twin, range.local_or(&chosen), event);
    if device.copying.is_none() && device.plain.is_fixed() {
        return enqueue(device.plain.handle.raw(), event);
    }
    let stored = kernel.stored_buffers(device)?;
    // SAFETY: the application must keep a kernel's arguments alive until it has enqueued the kernel.
    let reach = unsafe { kernel.reach(device) }?;
    let copying = device
        .copying
        .as_ref()
        .map(|twin| twin.launch(queue, &reach));
    // SAFETY: the application must keep a kernel's arguments alive until it has enqueued the kernel.
    unsafe {
        device.executable.store.launch(
            device.plain.launch(queue, &reach),
            copying,
            &stored,
            event,
            enqueue,
        )
    }
}

/// `clEnqueueNDRangeKernel`.
#[inline]
pub unsafe fn enqueue_range(
    queue: Raw,
    kernel: Raw,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    after: *const Raw,
    event: *mut Raw,
) -> Result {
    let range = Range {
        dimensions,
        global,
        local,
    };
    // SAFETY: the arguments are the application's.
    unsafe {
        launch(queue, kernel, range, event, |kernel, local, event| {
            call!(clEnqueueNDRangeKernel(
                queue, kernel, dimensions, offset, global, local, count, after, event
            ))
        })
    }
}

/// `clEnqueueTask`.
pub unsafe fn enqueue_task(
    queue: Raw,
    kernel: Raw,
    count: cl_uint,
    after: *const Raw,
    event: *mut Raw,
) -> Result {
    // SAFETY: the arguments are the application's.
    unsafe {
        launch(queue, kernel, Range::ONE_ITEM, event, |kernel, _, event| {
            call!(clEnqueueTask(queue, kernel, count, after, event))
        })
    }
}

/// Has `record` put a launch into a command buffer. It is given the local size.
///
/// A command buffer keeps a launch's arguments as they were when it was recorded, and is replayed without the layer. So it
/// can take only a kernel whose hidden arguments never change.
pub unsafe fn record(
    handle: Raw,
    range: Range,
    record: impl FnOnce(*const usize) -> Result,
) -> Result {
    let Some(kernel) = KERNELS.get(handle) else {
        return record(range.local);
    };
    match &kernel.devices[..] {
        [only] if only.plain.is_fixed() => {
            // SAFETY: the range is the application's.
            let chosen = unsafe { only.limits.check(&kernel, range) }?;
            record(range.local_or(&chosen))
        }
        _ => fail!(
            CL_INVALID_OPERATION,
            "a command buffer cannot take the kernel `{}`: it follows stored pointers, uses a symbol that is bound to an \
             object, has an `assert` or checks, or was built for several devices",
            kernel.plan().title
        ),
    }
}
