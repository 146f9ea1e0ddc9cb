//! Events, and waiting for them.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context as Task, Poll, Waker};
use std::time::Duration;

use parking_lot::Mutex;

use crate::driver::{self, Context};
use crate::{Error, Result};

/// A point in a [`Stream`](crate::Stream)'s work. It can be waited for, polled, timed, or awaited.
#[derive(Clone)]
pub struct Event {
    pub(crate) raw: driver::Event,
    pub(crate) context: Arc<Context>,
    waiter: Waiter,
}

impl Event {
    pub(crate) fn new(context: &Arc<Context>, raw: driver::Event) -> Self {
        Self { raw, context: context.clone(), waiter: Waiter::default() }
    }

    /// Blocks until the work has ended, and reports whether it failed.
    pub fn wait(&self) -> Result<()> {
        // NVIDIA's driver lets a wait for a failed user event succeed.
        self.raw.wait().and_then(|()| self.is_complete().map(drop))
    }

    /// Whether the work has ended. If it failed, this is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.raw.outcome()?.transpose().map(|ended| ended.is_some())
    }

    /// Waits, and gives the device's time from the end of `start` to the end of this, as `cudaEventElapsedTime`
    /// does. Both must be from streams made by [`Runtime::stream`](crate::Runtime::stream).
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        crate::memory::check_context(&start.context, &self.context)?;
        let nanoseconds = self.raw.times()?.end.checked_sub(start.raw.times()?.end);
        nanoseconds.map(Duration::from_nanos).ok_or_else(|| Error::invalid("the start event ended after this one"))
    }

    /// Waits, and gives the time that the device spent on the launch that this event is from.
    pub fn duration(&self) -> Result<Duration> {
        self.raw.times().map(|times| Duration::from_nanos(times.end.saturating_sub(times.start)))
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Task<'_>) -> Poll<Result<()>> {
        let Self { raw, waiter, .. } = &mut *self;
        waiter.poll(raw, task.waker())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_complete", &self.is_complete()).finish()
    }
}

/// Wakes a task when an event ends. The driver is only asked to call back once the event is awaited.
#[derive(Default)]
pub(super) struct Waiter(Option<Arc<Mutex<Waiting>>>);

#[derive(Default)]
struct Waiting {
    waker: Option<Waker>,
    outcome: Option<Result<()>>,
}

/// Each clone of an event can be awaited by its own task.
impl Clone for Waiter {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Waiter {
    pub fn poll(&mut self, event: &driver::Event, waker: &Waker) -> Poll<Result<()>> {
        // Some drivers never call back for an event that has already ended, or tell a callback of no failure.
        if let Some(outcome) = event.outcome()? {
            return Poll::Ready(outcome);
        }
        let shared = match &self.0 {
            Some(shared) => shared,
            None => {
                let shared = Arc::<Mutex<Waiting>>::default();
                let theirs = shared.clone();
                event.on_end(Box::new(move |outcome| {
                    let waker =
                        std::mem::replace(&mut *theirs.lock(), Waiting { waker: None, outcome: Some(outcome) }).waker;
                    waker.into_iter().for_each(Waker::wake);
                }))?;
                self.0.insert(shared)
            }
        };
        let mut waiting = shared.lock();
        waiting.waker = Some(waker.clone());
        waiting.outcome.clone().map_or(Poll::Pending, Poll::Ready)
    }
}
