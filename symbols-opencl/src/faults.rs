//! Reports the faults of kernels, such as a failed `assert`.
//!
//! A kernel that can fault writes its first fault to a small record. Each of its launches gets a record of its own, and is
//! followed by a read of that. OpenCL has no way to fail a command from outside, so the layer does as CUDA does: it prints
//! the message, and makes the next wait in that context return an error. While no such launch is pending, a wait costs one
//! atomic load.

use std::io::Write;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys::*;
use parking_lot::Mutex;
use symbols_source::fault::RECORD_BYTES;

use crate::driver::{Id, Owned, Raw, call, get};
use crate::error::{Error, Result, is_nested};
use crate::events;
use crate::plan::KernelPlan;

/// The records of one store that hold zeros and are not in use.
pub type Records = Arc<Mutex<Vec<Owned>>>;

/// A launch whose record has not been looked at.
struct Check {
    context: Id,
    plan: Arc<KernelPlan>,
    launch: Owned,
    record: Owned,
    /// Where the record goes back to.
    pool: Records,
    read: Owned,
    /// The driver writes here until `read` has ended.
    bytes: Box<[u8; RECORD_BYTES]>,
}

/// The faults in one context that no wait has reported yet.
struct Unreported {
    context: Id,
    first: String,
    count: usize,
    /// The event keeps the context alive, so that no other can get its address.
    _launch: Owned,
}

struct Pending {
    checks: Vec<Check>,
    unreported: Vec<Unreported>,
}

static PENDING: Mutex<Pending> = Mutex::new(Pending {
    checks: Vec::new(),
    unreported: Vec::new(),
});

/// Whether `PENDING` has anything in it. A wait reads this without the lock.
static HAS_PENDING: AtomicBool = AtomicBool::new(false);

/// Whether a wait has anything to look at. One that the driver makes for itself must not take a fault from the application.
#[inline]
fn may_report() -> bool {
    HAS_PENDING.load(Ordering::Acquire) && !is_nested()
}

impl Check {
    /// Reads the record of a launch that has ended. If the launch faulted, returns the message and the launch's event.
    fn finish(self) -> Option<(String, Owned)> {
        events::wait(&self.read);
        if self.bytes.iter().all(|&byte| byte == 0) {
            self.pool.lock().push(self.record);
            return None;
        }
        let message = self
            .plan
            .fault_legend
            .describe(&self.plan.title, &self.bytes)?;
        Some((message, self.launch))
    }
}

impl Pending {
    /// Looks at the records of the launches that have ended. The lock is held meanwhile, so that a wait in another thread
    /// cannot miss a fault that this one is finding.
    fn sweep(&mut self) {
        let ended = self
            .checks
            .extract_if(.., |it| events::has_ended(&it.launch));
        for check in Vec::from_iter(ended) {
            let context = check.context;
            let Some((message, launch)) = check.finish() else {
                continue;
            };
            match self.unreported.iter_mut().find(|it| it.context == context) {
                Some(found) => found.count += 1,
                None => {
                    // Many applications never look at what a wait returns.
                    let _ = writeln!(std::io::stderr(), "{message}");
                    self.unreported.push(Unreported {
                        context,
                        first: message,
                        count: 1,
                        _launch: launch,
                    });
                }
            }
        }
    }

    /// Brings `HAS_PENDING` up to date.
    fn publish(&self) {
        let is_empty = self.checks.is_empty() && self.unreported.is_empty();
        HAS_PENDING.store(!is_empty, Ordering::Release);
    }
}

/// Enqueues the read of a launch's record. The queue must be the live one that has the launch.
pub unsafe fn watch(
    queue: Raw,
    context: Id,
    plan: Arc<KernelPlan>,
    launch: Owned,
    record: Owned,
    pool: Records,
) -> Result {
    let mut bytes = Box::new([0; RECORD_BYTES]);
    let after = launch.raw();
    let to = bytes.as_mut_ptr().cast();
    // SAFETY: the objects are alive, and the check keeps the bytes until the read has ended.
    let read = unsafe {
        events::recorded(null_mut(), |event| {
            call!(clEnqueueReadBuffer(
                queue,
                record.raw(),
                CL_FALSE,
                0,
                RECORD_BYTES,
                to,
                1,
                &raw const after,
                event
            ))
        })
    }?;
    let mut pending = PENDING.lock();
    if events::is_due_for_sweep(&pending.checks) {
        pending.sweep();
        let length = pending.checks.len();
        pending.checks.reserve(length);
    }
    pending.checks.push(Check {
        context,
        plan,
        launch,
        record,
        pool,
        read,
        bytes,
    });
    pending.publish();
    Ok(())
}

/// Fails with `code` if a launch in the context has faulted since the last such report.
fn report(context: Id, code: cl_int) -> Result {
    let mut pending = PENDING.lock();
    pending.sweep();
    let position = pending
        .unreported
        .iter()
        .position(|it| it.context == context);
    let found = position.map(|position| pending.unreported.remove(position));
    pending.publish();
    drop(pending);
    match found {
        None => Ok(()),
        Some(Unreported {
            first, count: 1, ..
        }) => Err(Error::new(code, first)),
        Some(Unreported { first, count, .. }) => Err(Error::new(
            code,
            format!("{first}; {} more launches have failed", count - 1),
        )),
    }
}

/// `clFinish`.
pub unsafe fn finish(queue: Raw) -> Result {
    // SAFETY: the argument is the application's.
    unsafe {
        call!(clFinish(queue))?;
        if !may_report() {
            return Ok(());
        }
        report(
            get!(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT))?,
            CL_OUT_OF_RESOURCES,
        )
    }
}

/// `clWaitForEvents`.
pub unsafe fn wait_for_events(count: cl_uint, events: *const Raw) -> Result {
    // SAFETY: the arguments are the application's, and the driver has found at least one event in the list.
    unsafe {
        call!(clWaitForEvents(count, events))?;
        if !may_report() {
            return Ok(());
        }
        let context = get!(clGetEventInfo(events.read(), CL_EVENT_CONTEXT))?;
        report(context, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    }
}

/// Comes before a read or a mapping. If that blocks, this waits for what it would wait for, and reports any fault, so that
/// the application does not take the results of a failed launch for good ones.
#[inline]
pub unsafe fn before_reading(
    queue: Raw,
    blocking: cl_bool,
    count: cl_uint,
    after: *const Raw,
) -> Result {
    if blocking == CL_FALSE || !may_report() {
        return Ok(());
    }
    // SAFETY: the arguments are the application's. The read itself reports what is wrong with its events.
    unsafe {
        if events::is_in_order(queue)? {
            call!(clFinish(queue))?;
        }
        if count > 0 && !after.is_null() {
            let _ = call!(clWaitForEvents(count, after));
        }
        report(
            get!(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT))?,
            CL_OUT_OF_RESOURCES,
        )
    }
}

/// Defines a read or a mapping that reports faults. `$how` is the macro that calls the driver.
macro_rules! reading {
    ($name:ident = $how:ident $function:ident($($own:ident: $ty:ty),*) -> $result:ty) => {
        pub unsafe fn $name(
            queue: Raw, object: Raw, blocking: cl_bool, $($own: $ty,)* count: cl_uint, after: *const Raw, event: *mut Raw,
        ) -> Result<$result> {
            // SAFETY: the arguments are the application's.
            unsafe {
                before_reading(queue, blocking, count, after)?;
                $crate::driver::$how!($function(queue, object, blocking, $($own,)* count, after, event))
            }
        }
    };
}

type Sizes = *const usize;

reading!(read_buffer = call clEnqueueReadBuffer(offset_bytes: usize, size_bytes: usize, to: Raw) -> ());
reading!(read_block = call clEnqueueReadBufferRect(
    origin: Sizes, host_origin: Sizes, size: Sizes,
    row_bytes: usize, slice_bytes: usize, host_row_bytes: usize, host_slice_bytes: usize, to: Raw
) -> ());
reading!(read_image = call clEnqueueReadImage(origin: Sizes, size: Sizes, row_bytes: usize, slice_bytes: usize, to: Raw) -> ());
reading!(map_buffer = create clEnqueueMapBuffer(flags: cl_map_flags, offset_bytes: usize, size_bytes: usize) -> Raw);
reading!(map_image = create clEnqueueMapImage(
    flags: cl_map_flags, origin: Sizes, size: Sizes, row_bytes: *mut usize, slice_bytes: *mut usize
) -> Raw);
