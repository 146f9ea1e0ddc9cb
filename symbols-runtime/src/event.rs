//! Events, and waiting for them.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context as Task, Poll, Waker};
use std::time::Duration;

use crate::driver::Context;
use crate::queue::{Completion, Watch, check_context};
use crate::{Error, Result};

/// A point in a [`Stream`](crate::Stream)'s work. It can be waited for, polled, timed, or awaited under any executor.
#[derive(Clone)]
pub struct Event {
    pub(crate) completion: Completion,
    pub(crate) context: Arc<Context>,
    waiter: Waiter,
}

impl Event {
    pub(crate) fn new(context: &Arc<Context>, completion: Completion) -> Self {
        Self {
            completion,
            context: context.clone(),
            waiter: Waiter::default(),
        }
    }

    /// Blocks until the work has ended, and reports whether it failed.
    pub fn wait(&self) -> Result<()> {
        self.completion.wait()
    }

    /// Whether the work has ended. If it failed, this is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.completion.is_complete()
    }

    /// Waits, and gives the device's time from the end of `start` to the end of this, as `cudaEventElapsedTime`
    /// does. Both must be from streams made by [`Runtime::stream`](crate::Runtime::stream).
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        check_context(&start.context, &self.context)?;
        let end_nanoseconds = self.completion.times()?.end;
        let start_nanoseconds = start.completion.times()?.end;
        match end_nanoseconds.checked_sub(start_nanoseconds) {
            Some(nanoseconds) => Ok(Duration::from_nanos(nanoseconds)),
            None => Err(Error::invalid("the start event ended after this one")),
        }
    }

    /// Waits, and gives the time that the device spent on the launch that this event is from.
    pub fn duration(&self) -> Result<Duration> {
        let times = self.completion.times()?;
        Ok(Duration::from_nanos(times.end.saturating_sub(times.start)))
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Task<'_>) -> Poll<Result<()>> {
        let Self {
            completion, waiter, ..
        } = &mut *self;
        waiter.poll(completion, task.waker())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("is_complete", &self.completion.peek())
            .finish()
    }
}

/// Wakes a task when a command ends, on a thread that is neither the driver's nor shared with another waker.
#[derive(Default)]
pub(crate) struct Waiter(Option<Watch>);

/// Each clone of an event can be awaited by its own task.
impl Clone for Waiter {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Waiter {
    pub fn poll(&mut self, completion: &Completion, waker: &Waker) -> Poll<Result<()>> {
        self.0 = None;
        if completion.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        let waker = waker.clone();
        self.0 = Some(Watch::new(completion.ticket.clone(), move || waker.wake())?);
        Poll::Pending
    }
}
