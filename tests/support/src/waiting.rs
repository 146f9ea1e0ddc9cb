//! Holding a stream up, and waiting for a future.

use std::sync::mpsc;
use std::time::Duration;

pub use pollster::block_on;
use symbols_runtime::Runtime;

use crate::Quirk;

/// An event that the test ends itself, to hold a stream up. Dropping it ends it too.
pub struct Gate(opencl3::event::Event, pub symbols_runtime::Event, i32);

impl Gate {
    /// Where it cannot, gates are open at once.
    pub fn can_hold(rt: &Runtime) -> bool {
        !Quirk::CANNOT_HOLD_A_QUEUE.affects(rt)
    }

    pub fn new(rt: &Runtime) -> Self {
        let gate = Self::closed(rt);
        if !Self::can_hold(rt) {
            gate.end(opencl3::event::CL_COMPLETE);
        }
        gate
    }

    /// Dropping it fails it, with `CL_OUT_OF_RESOURCES`.
    pub fn failing(rt: &Runtime) -> Self {
        let mut gate = Self::closed(rt);
        gate.2 = opencl3::error_codes::CL_OUT_OF_RESOURCES;
        if !Self::can_hold(rt) {
            gate.end(gate.2);
        }
        gate
    }

    pub fn closed(rt: &Runtime) -> Self {
        let raw = opencl3::event::Event::new(
            opencl3::event::create_user_event(rt.opencl3_context().unwrap().get()).unwrap(),
        );
        // SAFETY: the event has just been made.
        let event = unsafe { rt.adopt_event(&raw) }.unwrap();
        Self(raw, event, opencl3::event::CL_COMPLETE)
    }

    /// Gives it this status, unless it has ended.
    pub fn end(&self, status: i32) {
        if matches!(self.1.is_complete(), Ok(false)) {
            opencl3::event::set_user_event_status(self.0.get(), status).unwrap();
        }
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.end(self.2);
    }
}

/// Runs `work`, which should take a moment, and ends the process if it hangs.
#[track_caller]
pub fn returns<T>(work: impl FnOnce() -> T) -> T {
    within(
        Duration::from_secs(60),
        format!("the call at {}", std::panic::Location::caller()),
        work,
    )
}

/// Waits for another thread to bring something about, and ends the process if it never does.
#[track_caller]
pub fn wait_until(is_reached: impl Fn() -> bool) {
    returns(|| {
        while !is_reached() {
            std::thread::sleep(Duration::from_millis(1));
        }
    });
}

/// Runs `work`, and ends the process if it takes longer than `limit`. A hung thread cannot be failed in any other way.
pub(crate) fn within<T>(limit: Duration, what: String, work: impl FnOnce() -> T) -> T {
    let (_alive, watchdog) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if watchdog.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("{what} has not returned after {} s", limit.as_secs());
            std::process::abort();
        }
    });
    work()
}
