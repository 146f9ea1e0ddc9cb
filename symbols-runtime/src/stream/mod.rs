//! Queues of work.

mod commands;
mod copy;
mod event;
mod hazards;
mod lane;
mod pending;
mod staging;

use std::fmt;
use std::iter::empty;
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::copy::{Gettable, Settable};
pub use self::event::Event;
pub(crate) use self::hazards::Hazards;
pub(crate) use self::lane::{Borrowed, Lane};
pub use self::pending::Pending;
use crate::Result;
use crate::driver::{self, Context};
use crate::memory::check_context;
use crate::runtime::Shared;
use crate::storage::Storage;

/// A queue of copies and launches, which take effect in the order that they are made.
///
/// A [`Runtime`](crate::Runtime) dereferences to its default stream, so all these calls can be made on it.
/// [`Runtime::stream`](crate::Runtime::stream) makes further ones. Calls on different streams that touch the same
/// symbol, buffer or image also take effect in the order made, unless both only read; other work can overlap.
///
/// A clone is another handle to the same stream. Dropping a stream lets its work run on.
#[derive(Clone)]
pub struct Stream {
    pub(crate) shared: Arc<Shared>,
    lane: Arc<Mutex<Lane>>,
}

/// A runtime's queues.
#[derive(Default)]
pub(crate) struct Lanes {
    /// The default stream's is first.
    all: Vec<Arc<Mutex<Lane>>>,
    /// Ends with the work that the default stream did before its commands had events.
    untracked_work: Option<driver::Event>,
}

impl Stream {
    pub(crate) fn new(shared: Arc<Shared>, lane: Lane) -> Self {
        let lane = Arc::new(Mutex::new(lane));
        shared.lanes.lock().all.push(lane.clone());
        Self { shared, lane }
    }

    /// A further stream of the runtime whose default stream this is.
    pub(crate) fn sibling(&self) -> Result<Self> {
        self.atomically(|| {
            self.track()?;
            let mut lane = Lane::with_queue(self.context(), driver::Queue::new(self.context(), true)?);
            lane.start_tracking();
            let mut lanes = self.shared.lanes.lock();
            lanes.all.retain(|lane| Arc::strong_count(lane) > 1 || !lane.lock().is_idle());
            lanes.untracked_work.take_if(|event| event.has_ended());
            if let Some(event) = lanes.untracked_work.clone() {
                lane.barrier(empty(), &[event])?;
            }
            drop(lanes);
            Ok(Self::new(self.shared.clone(), lane))
        })
    }

    /// Gives this stream's commands events from now on.
    pub(crate) fn track(&self) -> Result<()> {
        self.ordered(|_, lane| {
            if !lane.is_tracked() {
                self.shared.lanes.lock().untracked_work = Some(lane.marker()?);
                lane.start_tracking();
            }
            Ok(())
        })
    }

    /// Waits for the work so far of all the runtime's streams, those that have been dropped too.
    pub(crate) fn synchronize_all(&self) -> Result<()> {
        let queues = self.atomically(|| {
            let lanes = self.shared.lanes.lock().all.clone();
            lanes.iter().map(|lane| Ending::of(&mut lane.lock())).collect::<Result<Vec<_>>>()
        })?;
        queues.into_iter().map(Ending::wait).fold(Ok(()), Result::and)
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.shared.context
    }

    /// Runs `step` as one call in the runtime's order. It should not wait for the device.
    #[inline]
    pub(crate) fn ordered<T>(&self, step: impl FnOnce(&mut Storage, &mut Lane) -> Result<T>) -> Result<T> {
        let storage = self.shared.storage.lock();
        step(&mut storage.borrow_mut(), &mut self.lane.lock())
    }

    /// The driver's events behind `events`, once this stream is ready to be held up by them.
    pub(crate) fn wait_list(&self, events: &[&Event]) -> Result<Vec<driver::Event>> {
        self.track()?;
        events.iter().map(|event| check_context(&event.context, self.context()).map(|()| event.raw.clone())).collect()
    }

    /// Runs `step` with no other thread's call on this runtime coming between its calls. Use it to set symbols and
    /// launch as one step.
    ///
    /// Other threads wait meanwhile, so `step` must not wait for them. Nothing is undone if it fails.
    pub fn atomically<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let _alone = self.shared.storage.lock();
        step()
    }

    /// An event that ends when this stream's work so far has, as `cudaEventRecord` gives. It also makes sure that
    /// the work starts, which some drivers put off until something waits for it.
    pub fn record(&self) -> Result<Event> {
        self.ordered(|_, lane| lane.marker()).map(|event| Event::new(self.context(), event))
    }

    /// Makes this stream's later work wait for `events`, as `cudaStreamWaitEvent` does. It does not block.
    pub fn wait_for(&self, events: &[&Event]) -> Result<()> {
        let events = self.wait_list(events)?;
        self.ordered(|_, lane| lane.barrier(empty(), &events).map(drop))
    }

    /// Waits for this stream's work so far, and reports whether it failed.
    pub fn synchronize(&self) -> Result<()> {
        self.ordered(|_, lane| Ending::of(lane))?.wait()
    }
}

/// The end of a queue's work so far, to be waited for once the runtime is unlocked.
enum Ending {
    Events(Vec<driver::Event>),
    /// Quicker, but it would also wait for later work that the user's events hold up.
    Finish(Arc<driver::Queue>),
}

impl Ending {
    fn of(lane: &mut Lane) -> Result<Self> {
        Ok(if lane.is_tracked() { Self::Events(lane.checkpoint()?) } else { Self::Finish(lane.queue.clone()) })
    }

    fn wait(self) -> Result<()> {
        match self {
            Self::Events(events) => events.iter().map(driver::Event::wait).fold(Ok(()), Result::and),
            Self::Finish(queue) => queue.finish(),
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.context().device.name).finish_non_exhaustive()
    }
}
