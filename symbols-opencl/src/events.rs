//! The events of copies to and from symbols, and whether the application is holding commands back.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use opencl_sys::*;

use crate::driver::{Answer, Id, Kind, Owned, Raw, call, create, forward, get};
use crate::error::Result;
use crate::registry::Registry;

/// The command type that each event of a copy reports, in place of a buffer's read or write.
static COMMAND_TYPES: Registry<cl_uint> = Registry::new();

static UNSET_USER_EVENTS: AtomicUsize = AtomicUsize::new(0);

/// Makes a new event of the application's report another command type.
pub fn relabel(event: Raw, command_type: cl_uint) {
    COMMAND_TYPES.insert(event, Arc::new(command_type));
}

/// Whether a user event has not been set yet. Only then can a command wait for something that the host does later.
pub fn may_hold_commands() -> bool {
    UNSET_USER_EVENTS.load(Ordering::Acquire) > 0
}

/// Whether a command has completed or failed.
pub fn has_ended(event: &Owned) -> bool {
    // SAFETY: the event is alive.
    let status = unsafe {
        get!(clGetEventInfo(
            event.raw(),
            CL_EVENT_COMMAND_EXECUTION_STATUS
        ))
    };
    status.is_ok_and(|status: cl_int| status <= CL_COMPLETE)
}

/// Waits until a command has completed or failed. A failure is the application's to hear of.
pub fn wait(event: &Owned) {
    let handle = event.raw();
    // SAFETY: the event is alive, and keeps its queue alive.
    unsafe {
        let queue: Result<Id> = get!(clGetEventInfo(handle, CL_EVENT_COMMAND_QUEUE));
        if let Ok(queue) = queue
            && !has_ended(event)
        {
            let _ = call!(clFlush(queue.raw()));
            let _ = call!(clWaitForEvents(1, &raw const handle));
        }
    }
}

/// Runs `enqueue` with room for an event, and returns a reference to that. The application gets another, if `wanted` is
/// not null.
pub unsafe fn recorded(
    wanted: *mut Raw,
    enqueue: impl FnOnce(*mut Raw) -> Result,
) -> Result<Owned> {
    let mut event = null_mut();
    enqueue(&raw mut event)?;
    // SAFETY: a command that was enqueued has made an event, and the application has room for it.
    unsafe {
        if wanted.is_null() {
            return Ok(Owned::adopt(Kind::Event, event));
        }
        wanted.write(event);
        Owned::retain(Kind::Event, event)
    }
}

/// `clCreateUserEvent`.
pub unsafe fn create_user_event(context: Raw) -> Result<Raw> {
    // SAFETY: the argument is the application's.
    let event = unsafe { create!(clCreateUserEvent(context)) }?;
    UNSET_USER_EVENTS.fetch_add(1, Ordering::AcqRel);
    Ok(event)
}

/// `clSetUserEventStatus`, which succeeds once for each event.
pub unsafe fn set_user_event(event: Raw, status: cl_int) -> Result {
    // SAFETY: the arguments are the application's.
    unsafe { call!(clSetUserEventStatus(event, status)) }?;
    let one_fewer = |count: usize| count.checked_sub(1);
    let _ = UNSET_USER_EVENTS.fetch_update(Ordering::AcqRel, Ordering::Acquire, one_fewer);
    Ok(())
}

/// `clRetainEvent`.
pub unsafe fn retain(event: Raw) -> Result {
    // SAFETY: the argument is the application's.
    unsafe { call!(clRetainEvent(event)) }?;
    COMMAND_TYPES.retain(event);
    Ok(())
}

/// `clReleaseEvent`.
pub unsafe fn release(event: Raw) -> Result {
    COMMAND_TYPES.release(event);
    // SAFETY: the argument is the application's.
    unsafe { call!(clReleaseEvent(event)) }
}

/// `clGetEventInfo`.
pub unsafe fn info(event: Raw, name: cl_uint, answer: Answer) -> Result {
    if name == CL_EVENT_COMMAND_TYPE
        && let Some(command_type) = COMMAND_TYPES.get(event)
    {
        return answer.value(*command_type);
    }
    // SAFETY: the arguments are the application's.
    unsafe { forward!(clGetEventInfo(event, name), answer) }
}

/// Whether it is time to look through a list of commands for those that have ended. The list must double between two
/// looks, so that a long backlog is not looked through again and again. The caller keeps to that with `reserve`.
pub fn is_due_for_sweep<T>(commands: &Vec<T>) -> bool {
    const LEAST_TO_SWEEP: usize = 64;
    commands.len() >= LEAST_TO_SWEEP && commands.len() == commands.capacity()
}

/// Adds to a list of commands that may not have ended, and now and then forgets those that have.
pub fn remember<T>(pending: &mut Vec<T>, command: T, event_of: impl Fn(&T) -> &Owned) {
    if is_due_for_sweep(pending) {
        pending.retain(|it| !has_ended(event_of(it)));
        pending.reserve(pending.len());
    }
    pending.push(command);
}

/// Whether a command that is enqueued now on the application's `queue` is sure to run after that of `event`.
pub unsafe fn comes_before(event: &Owned, queue: Raw) -> Result<bool> {
    // SAFETY: the event is alive, and the queue is null, which the driver refuses, or alive.
    unsafe {
        let own: Id = get!(clGetEventInfo(event.raw(), CL_EVENT_COMMAND_QUEUE))?;
        Ok(has_ended(event) || (own.raw() == queue && is_in_order(queue)?))
    }
}

/// Whether the application's queue runs its commands in order.
pub unsafe fn is_in_order(queue: Raw) -> Result<bool> {
    // SAFETY: the queue is null, which the driver refuses, or alive.
    let properties: cl_command_queue_properties =
        unsafe { get!(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES)) }?;
    Ok(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0)
}
