//! A copy between the host and a symbol. It is an ordinary read or write of the store's buffer, on the application's queue.

use std::ffi::{CStr, c_char, c_void};

use opencl_sys::*;

use super::target::Target;
use crate::driver::{Raw, call, get};
use crate::error::{Error, Result, check, fail};
use crate::program::Program;
use crate::{events, faults, vendor};

pub const READ: &CStr = c"clEnqueueReadGlobalVariableINTEL";
pub const WRITE: &CStr = c"clEnqueueWriteGlobalVariableINTEL";

const READ_COMMAND: cl_uint = 0x418E;
const WRITE_COMMAND: cl_uint = 0x418F;

/// The type of both of Intel's functions.
type Function = unsafe extern "C" fn(
    Raw,
    Raw,
    *const c_char,
    cl_bool,
    usize,
    usize,
    *mut c_void,
    cl_uint,
    *const Raw,
    *mut Raw,
) -> cl_int;

/// The arguments of either of Intel's functions.
pub struct Transfer {
    pub is_write: bool,
    pub queue: Raw,
    pub program: Raw,
    pub name: *const c_char,
    pub blocking: cl_bool,
    pub size_bytes: usize,
    pub offset_bytes: usize,
    pub host: *mut c_void,
    pub count: cl_uint,
    pub after: *const Raw,
    pub event: *mut Raw,
}

impl Transfer {
    pub unsafe fn run(&self) -> Result {
        // SAFETY: the arguments are the application's.
        unsafe {
            match Target::find(self.queue, self.program, self.name) {
                Ok(target) => self.enqueue(&target),
                Err(error) => self.leave_to_driver(error),
            }
        }
    }

    /// Lets the driver's own function try a name that the layer has not found, if the driver has built the program itself.
    #[cold]
    unsafe fn leave_to_driver(&self, not_found: Error) -> Result {
        if not_found.code != CL_INVALID_ARG_VALUE || Program::translated(self.program).is_some() {
            return Err(not_found);
        }
        // SAFETY: the program is the application's.
        let Some(function) = (unsafe { self.drivers_function() }) else {
            return Err(not_found);
        };
        // SAFETY: the arguments are the application's.
        let status = unsafe {
            function(
                self.queue,
                self.program,
                self.name,
                self.blocking,
                self.size_bytes,
                self.offset_bytes,
                self.host,
                self.count,
                self.after,
                self.event,
            )
        };
        match status {
            CL_INVALID_ARG_VALUE => Err(not_found),
            _ => check("the driver's own copy of a variable", status),
        }
    }

    unsafe fn drivers_function(&self) -> Option<Function> {
        let name = if self.is_write { WRITE } else { READ };
        // SAFETY: the program is the application's, and the address is null or that of a function of this type.
        unsafe {
            let context = get!(clGetProgramInfo(self.program, CL_PROGRAM_CONTEXT)).ok()?;
            let address = vendor::function(context, name).ok()?;
            std::mem::transmute::<*mut c_void, Option<Function>>(address)
        }
    }

    #[inline]
    unsafe fn enqueue(&self, target: &Target<'_>) -> Result {
        let &Self {
            queue,
            blocking,
            size_bytes,
            host,
            count,
            after,
            event,
            ..
        } = self;
        if host.is_null() {
            fail!(CL_INVALID_VALUE, "the pointer to the host's memory is null");
        }
        let place = target.bytes(self.offset_bytes, size_bytes)?;
        if after.is_null() != (count == 0) {
            fail!(
                CL_INVALID_EVENT_WAIT_LIST,
                "the list of events does not agree with its count"
            );
        }
        let buffer = place.buffer.raw();
        let at_bytes = place.offset_bytes;
        let is_blocking = blocking != CL_FALSE;
        // SAFETY: the bytes are within the store's buffer, and the rest is the application's.
        unsafe {
            if size_bytes == 0 {
                // A buffer's copy cannot be empty, but this one still has an event and waits for others.
                let marker = events::recorded(event, |own| {
                    call!(clEnqueueMarkerWithWaitList(queue, count, after, own))
                })?;
                if is_blocking {
                    events::wait(&marker);
                }
            } else if self.is_write {
                let store = &target.executable.store;
                store.write(place, host, is_blocking, event, |own| {
                    call!(clEnqueueWriteBuffer(
                        queue, buffer, blocking, at_bytes, size_bytes, host, count, after, own
                    ))
                })?;
            } else {
                faults::read_buffer(
                    queue, buffer, blocking, at_bytes, size_bytes, host, count, after, event,
                )?;
            }
            if !event.is_null() {
                let command_type = if self.is_write {
                    WRITE_COMMAND
                } else {
                    READ_COMMAND
                };
                events::relabel(event.read(), command_type);
            }
        }
        Ok(())
    }
}
