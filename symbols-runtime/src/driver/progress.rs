//! How far a queue has got, for a driver that cannot be asked without waiting.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Counts a queue's events. It is only a hint: the driver is still asked for each outcome.
#[derive(Default)]
pub struct Progress {
    made: AtomicU64,
    /// The number of the last event that is known to have ended.
    reached: AtomicU64,
}

impl Progress {
    pub fn next(self: &Arc<Self>) -> Milestone {
        Milestone {
            progress: self.clone(),
            number: self.made.fetch_add(1, Relaxed) + 1,
        }
    }
}

/// One event's place in a queue's [`Progress`].
#[derive(Clone)]
pub struct Milestone {
    progress: Arc<Progress>,
    number: u64,
}

impl Milestone {
    pub fn is_reached(&self) -> bool {
        self.number <= self.progress.reached.load(Relaxed)
    }

    pub fn reach(&self) {
        self.progress.reached.fetch_max(self.number, Relaxed);
    }
}
