//! Events.

use std::ffi::c_void;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use cl3::error_codes::{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_PROFILING_INFO_NOT_AVAILABLE};
use cl3::event::{
    CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START,
};

use super::handle::{self, Handle};
use super::{call, failure};
use crate::{Error, Result};

type Callback = Box<dyn FnOnce(Result<()>) + Send>;

fn ended_with(status: i32) -> Result<()> {
    if status < 0 { Err(failure("a command on the device", status)) } else { Ok(()) }
}

#[derive(Clone)]
pub struct Event(pub(super) Arc<Handle<handle::Event>>);

impl Event {
    pub fn raw(&self) -> cl3::types::cl_event {
        self.0.raw()
    }

    /// The command's outcome, or `None` while it is still to end. The outer error is that of the query.
    pub fn outcome(&self) -> Result<Option<Result<()>>> {
        let (status, raw) = (self.status()?, self.raw());
        if !matches!(status, Some(Ok(()))) {
            return Ok(status);
        }
        // Intel's CPU runtime calls a command complete when a failed event has cancelled it. Only a wait tells.
        match call!(clWaitForEvents(1, &raw const raw)) {
            Err(error) if error.driver_code() != Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) => Err(error),
            outcome => Ok(Some(outcome)),
        }
    }

    /// Like [`outcome`](Self::outcome), but in one call, so it may miss that the command was cancelled.
    pub fn status(&self) -> Result<Option<Result<()>>> {
        let mut status = 0_i32;
        let (name, out) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
        call!(clGetEventInfo(self.raw(), name, size_of::<i32>(), out, null_mut()))?;
        Ok((status <= CL_COMPLETE).then(|| ended_with(status)))
    }

    /// Whether the command is known to have ended, well or badly.
    pub fn has_ended(&self) -> bool {
        matches!(self.status(), Ok(Some(_)))
    }

    /// Waits, and returns when the command started and ended, in the device's nanoseconds.
    pub fn times(&self) -> Result<Range<u64>> {
        self.wait()?;
        let time = |name| {
            let mut nanoseconds = 0_u64;
            call!(clGetEventProfilingInfo(
                self.raw(),
                name,
                size_of::<u64>(),
                (&raw mut nanoseconds).cast(),
                null_mut()
            ))
            .map(|()| nanoseconds)
        };
        let explain = |error: Error| match error.driver_code() {
            Some(CL_PROFILING_INFO_NOT_AVAILABLE) => {
                error.context("only events of a stream from `Runtime::stream` are timed")
            }
            _ => error,
        };
        Ok(time(CL_PROFILING_COMMAND_START).map_err(explain)?..time(CL_PROFILING_COMMAND_END)?)
    }

    /// Has the driver call `callback` when the command ends, on any thread. It must not call the driver.
    pub fn on_end(&self, callback: Callback) -> Result<()> {
        unsafe extern "C" fn trampoline(_: cl3::types::cl_event, status: i32, data: *mut c_void) {
            // SAFETY: `data` is the box below, and the driver calls back once.
            let callback = unsafe { Box::from_raw(data.cast::<Callback>()) };
            // A panic must not unwind into the driver. The hook has already reported it.
            let _ = catch_unwind(AssertUnwindSafe(|| callback(ended_with(status))));
        }
        let data = Box::into_raw(Box::new(callback));
        call!(clSetEventCallback(self.raw(), CL_COMPLETE, Some(trampoline), data.cast())).inspect_err(|_| {
            // SAFETY: the driver refused the box, so it is still ours.
            drop(unsafe { Box::from_raw(data) });
        })
    }

    /// Waits for the command to end. Even on an error, it has stopped using host memory, unless the driver can no
    /// longer say anything about it at all.
    pub fn wait(&self) -> Result<()> {
        let raw = self.raw();
        let Err(error) = call!(clWaitForEvents(1, &raw const raw)) else { return Ok(()) };
        let mut failed_queries = 0;
        while failed_queries < 100 {
            match self.status() {
                Ok(Some(outcome)) => return outcome.and(Err(error)),
                Ok(None) => {}
                Err(_) => failed_queries += 1,
            }
            std::thread::sleep(Duration::from_millis(1));
            // A query does not flush, so on its own it might never see the command start.
            let _ = call!(clWaitForEvents(1, &raw const raw));
        }
        Err(error)
    }
}
