//! Events.

use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use cl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};

use super::handle::{self, Handle};
use super::{call, failure};
use crate::Result;

#[derive(Clone)]
pub struct Event(pub(super) Arc<Handle<handle::Event>>);

impl Event {
    pub fn raw(&self) -> cl3::types::cl_event {
        self.0.raw()
    }

    /// The command's outcome, or `None` while it is still to end. The outer error is that of the query.
    pub fn outcome(&self) -> Result<Option<Result<()>>> {
        let mut status = 0_i32;
        let (name, out) = (CL_EVENT_COMMAND_EXECUTION_STATUS, (&raw mut status).cast());
        call!(clGetEventInfo(self.raw(), name, size_of::<i32>(), out, null_mut()))?;
        Ok(match status {
            CL_COMPLETE => Some(Ok(())),
            code @ ..0 => Some(Err(failure("a command on the device", code))),
            _ => None,
        })
    }

    /// Waits for the command to end. Even on an error, it has stopped using host memory, unless the driver can no
    /// longer say anything about it at all.
    pub fn wait(&self) -> Result<()> {
        let raw = self.raw();
        let Err(error) = call!(clWaitForEvents(1, &raw const raw)) else { return Ok(()) };
        let mut failed_queries = 0;
        while failed_queries < 100 {
            match self.outcome() {
                Ok(Some(outcome)) => return outcome.and(Err(error)),
                Ok(None) => {}
                Err(_) => failed_queries += 1,
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(error)
    }
}
