//! Queues of work.

mod copy;
mod lane;
mod staging;

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::copy::{Gettable, Settable};
pub(crate) use self::lane::{Borrowed, Lane};
use crate::Result;
use crate::driver::Context;
use crate::runtime::Shared;
use crate::storage::Storage;

/// A queue of copies and launches, which take effect in the order that they are made.
///
/// A [`Runtime`](crate::Runtime) dereferences to its default stream, so all these calls can be made on it.
#[derive(Clone)]
pub struct Stream {
    pub(crate) shared: Arc<Shared>,
    lane: Arc<Mutex<Lane>>,
}

impl Stream {
    pub(crate) fn new(shared: Arc<Shared>, lane: Lane) -> Self {
        Self { shared, lane: Arc::new(Mutex::new(lane)) }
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

    /// Runs `step` with no other thread's call on this runtime coming between its calls. Use it to set symbols and
    /// launch as one step.
    ///
    /// Other threads wait meanwhile, so `step` must not wait for them. Nothing is undone if it fails.
    pub fn atomically<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let _alone = self.shared.storage.lock();
        step()
    }

    /// Waits for all work so far, and reports any of it that failed.
    pub fn synchronize(&self) -> Result<()> {
        self.ordered(|_, lane| lane.marker())?.wait()
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.context().device.name).finish_non_exhaustive()
    }
}
