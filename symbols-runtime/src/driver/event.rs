//! Events.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::time::Duration;

use cl3::error_codes::{
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_PROFILING_INFO_NOT_AVAILABLE,
};
use cl3::event::*;

use super::call::{call, create, failure};
use super::context::Context;
use super::handle::{self, Handle};
use super::profile::Profile;
use super::progress::Milestone;
use crate::{Error, Result};

/// How a command ended. Either way, the driver is done with its host memory.
pub type Outcome = Result<()>;

/// How often a call that only asks or tells is made before its failure is believed.
const ATTEMPTS: usize = 3;

fn with_retries<T>(call: impl Fn() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        if let Ok(answer) = call() {
            return Ok(answer);
        }
    }
    call()
}

pub struct Event {
    pub(super) handle: Handle<handle::Event>,
    pub(super) profile: Profile,
    /// The event's place in its queue. It has one only on a driver whose queries can wait.
    pub(super) milestone: Option<Milestone>,
}

impl Event {
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            handle: self.handle.try_clone()?,
            milestone: self.milestone.clone(),
            ..*self
        })
    }

    /// How the command ended, or `None` while it is still to end. An error means that the driver does not say.
    ///
    /// An outcome is also a synchronisation point: later commands on any queue see what this one did.
    pub fn outcome(&self) -> Result<Option<Outcome>> {
        match with_retries(|| self.ask()) {
            Ok(Some(outcome)) => {
                if let Some(milestone) = &self.milestone {
                    milestone.reach();
                }
                Ok(Some(outcome))
            }
            Err(error) if self.profile.fault_ends_context => {
                Ok(Some(Err(error.context("the device has stopped"))))
            }
            answer => answer,
        }
    }

    /// Like [`outcome`](Self::outcome), but it waits on no driver, so it can be called with a lock held. It may not
    /// know of an end until some thread has waited or asked without the lock.
    pub fn peek(&self) -> Result<Option<Outcome>> {
        if self.milestone.as_ref().is_none_or(Milestone::is_reached) {
            self.outcome()
        } else {
            Ok(None)
        }
    }

    /// Whether its status is complete. It never waits, and only [`have_succeeded`](Self::have_succeeded) makes it certain.
    pub fn seems_complete(&self) -> bool {
        !self.profile.queries_wait && self.status().is_ok_and(|status| status == CL_COMPLETE)
    }

    /// Whether all of these commands, which must have ended, are known to have succeeded. It asks about many in each call.
    pub fn have_succeeded<'a>(mut events: impl Iterator<Item = &'a Self>) -> bool {
        let mut list = [null_mut(); 256];
        loop {
            let mut count = 0;
            for (place, event) in list.iter_mut().zip(&mut events) {
                *place = event.handle.raw();
                count += 1;
            }
            if count == 0 {
                return true;
            }
            // SAFETY: the list starts with that many events, which are borrowed.
            if unsafe { call!(clWaitForEvents(count, list.as_ptr())) }.is_err() {
                return false;
            }
        }
    }

    /// Lets [`peek`](Self::peek) learn of the end although no thread waits. The command must not have been flushed.
    pub fn announce_end(&self) {
        unsafe extern "C" fn reach(_: cl3::types::cl_event, _: i32, milestone: *mut c_void) {
            // SAFETY: the driver passes back the box below, at most once.
            unsafe { Box::from_raw(milestone.cast::<Milestone>()) }.reach();
        }
        if let Some(milestone) = self.milestone.clone() {
            let data = Box::into_raw(Box::new(milestone)).cast();
            // SAFETY: the event is alive, and the callback owns the data. If it never runs, that is only leaked.
            let _ = unsafe {
                call!(clSetEventCallback(
                    self.handle.raw(),
                    CL_COMPLETE,
                    Some(reach),
                    data
                ))
            };
        }
    }

    fn ask(&self) -> Result<Option<Outcome>> {
        match self.status()? {
            CL_COMPLETE if self.profile.waits_lock_queue => Ok(Some(Ok(()))),
            // That status is no synchronisation point, and Intel's CPU runtime gives it to cancelled commands too.
            // A wait settles both, and returns at once.
            CL_COMPLETE => match self.block() {
                Err(error)
                    if error.driver_code()
                        != Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) =>
                {
                    Err(error)
                }
                outcome => Ok(Some(outcome)),
            },
            code @ ..0 => Ok(Some(Err(failure("a command on the device", code)))),
            _ => Ok(None),
        }
    }

    fn status(&self) -> Result<i32> {
        self.info(CL_EVENT_COMMAND_EXECUTION_STATUS)
    }

    /// A property that has 32 bits.
    fn info(&self, name: cl_event_info) -> Result<i32> {
        let mut value = 0_i32;
        let out = (&raw mut value).cast();
        // SAFETY: the event is alive, and `out` has the size that is given.
        unsafe {
            call!(clGetEventInfo(
                self.handle.raw(),
                name,
                size_of::<i32>(),
                out,
                null_mut()
            ))
        }?;
        Ok(value)
    }

    /// Whether a wait inside the driver would keep out the thread that is to end the event.
    fn must_be_polled(&self) -> bool {
        self.profile.is_single_threaded
            && self
                .info(CL_EVENT_COMMAND_TYPE)
                .is_ok_and(|kind| kind as u32 == CL_COMMAND_USER)
    }

    fn block(&self) -> Result<()> {
        let raw = self.handle.raw();
        // SAFETY: the list is one live event.
        unsafe { call!(clWaitForEvents(1, &raw const raw)) }
    }

    /// Keeps the event for ever if its command has failed, on a driver that may still write to it.
    pub fn leak_if_cancelled(&self) {
        if self.profile.touches_cancelled_events && self.status().is_ok_and(|status| status < 0) {
            drop(self.handle.share());
        }
    }

    /// Whether the device has been given the command, so that no user event holds it up.
    pub fn is_submitted(&self) -> bool {
        self.status().is_ok_and(|status| status <= CL_SUBMITTED)
    }

    /// Waits for the command to end. An error means that the driver does not say whether it has.
    pub fn wait(&self) -> Result<Outcome> {
        loop {
            // A wait can fail while the command runs on, and NVIDIA's succeeds for a user event that has failed.
            if !self.must_be_polled() {
                let _ = self.block();
            }
            match self.outcome()? {
                Some(outcome) => return Ok(outcome),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// When the command, which has ended, started and ended, in the device's nanoseconds.
    pub fn times(&self) -> Result<Range<u64>> {
        let time = |name| {
            let mut nanoseconds = 0_u64;
            let out = (&raw mut nanoseconds).cast();
            // SAFETY: the event is alive, and `out` has the size that is given.
            unsafe {
                call!(clGetEventProfilingInfo(
                    self.handle.raw(),
                    name,
                    size_of::<u64>(),
                    out,
                    null_mut()
                ))
            }?;
            Ok(nanoseconds)
        };
        let explain = |error: Error| match error.driver_code() {
            Some(CL_PROFILING_INFO_NOT_AVAILABLE) => {
                error.context("only events of a stream from `Runtime::stream` are timed")
            }
            _ => error,
        };
        let start = time(CL_PROFILING_COMMAND_START).map_err(explain)?;
        let end = time(CL_PROFILING_COMMAND_END)?;
        Ok(start..end)
    }

    /// Asks the driver to call `hint` when the command ends. Some do not if it fails, or has ended already.
    ///
    /// `hint` runs on any thread, with the driver's locks held, so it must neither call the driver nor wait.
    pub fn on_end(&self, hint: &'static fn()) -> Result<()> {
        // On every target that compiles, this is the same convention as OpenCL's `extern "system"`.
        unsafe extern "C" fn trampoline(_: cl3::types::cl_event, _: i32, hint: *mut c_void) {
            // SAFETY: the driver passes back the static reference below.
            unsafe { (*hint.cast::<fn()>())() }
        }
        let data = std::ptr::from_ref(hint).cast_mut().cast();
        // SAFETY: the event is alive, and the data lives for ever.
        unsafe {
            call!(clSetEventCallback(
                self.handle.raw(),
                CL_COMPLETE,
                Some(trampoline),
                data
            ))
        }
    }
}

/// An event that the host ends.
pub struct UserEvent(pub Event);

impl UserEvent {
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the context is alive, and the call makes an event.
        let handle = unsafe { create!(clCreateUserEvent(context.handle.raw())) }?;
        Ok(Self(Event {
            handle,
            profile: context.device.profile,
            milestone: None,
        }))
    }

    pub fn end(self, outcome: Outcome) {
        let status = match outcome {
            Ok(()) => CL_COMPLETE,
            Err(error) => error
                .driver_code()
                .unwrap_or(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        };
        // SAFETY: the event is alive.
        let set = || unsafe { call!(clSetUserEventStatus(self.0.handle.raw(), status)) };
        if let Err(error) = with_retries(set) {
            log::error!(
                "commands that wait for one of the library's events will never start: {error}"
            );
        }
    }
}
