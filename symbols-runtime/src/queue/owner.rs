//! The end of a runtime's queues.

use std::ops::Deref;
use std::sync::{Arc, mpsc};

use parking_lot::Mutex;

use super::fault_reports;
use super::scheduler::Scheduler;
use crate::Result;
use crate::driver::Context;

/// The runtime's reference to its scheduler. Dropping it waits for all work, and releases the queues.
///
/// Events and the watcher have weak references, which another thread may have upgraded at that moment. The driver's
/// context should go with the runtime, and not later on that thread, so the drop also waits for those.
pub struct SchedulerOwner {
    scheduler: Arc<Scheduler>,
    /// It is dropped after the reference above.
    _others: OtherReferences,
}

/// Dropping it waits until the scheduler has been dropped. The mutex only makes it `Sync`.
struct OtherReferences(Mutex<mpsc::Receiver<()>>);

impl Drop for OtherReferences {
    fn drop(&mut self) {
        // Nothing is ever sent, so this returns when the scheduler drops its end of the channel.
        let _ = self.0.get_mut().recv();
    }
}

impl SchedulerOwner {
    pub fn new(context: &Arc<Context>) -> Self {
        let (alive, gone) = mpsc::channel();
        Self {
            scheduler: Scheduler::new(context, alive),
            _others: OtherReferences(Mutex::new(gone)),
        }
    }

    fn wait_for_sent_commands(&self) -> Result<()> {
        self.locked(|schedule| schedule.sender.queues.track_all())?;
        self.wait_for_tracked(|_, _| true)
    }
}

impl Deref for SchedulerOwner {
    type Target = Arc<Scheduler>;

    #[inline]
    fn deref(&self) -> &Arc<Scheduler> {
        &self.scheduler
    }
}

impl Drop for SchedulerOwner {
    fn drop(&mut self) {
        self.wait_for_backlog(|schedule| schedule.backlog.is_empty());
        if let Err(error) = self.wait_for_sent_commands() {
            log::debug!("the runtime's last commands cannot be waited for one by one: {error}");
        }
        let now = self.locked(|schedule| schedule.faults.now());
        if let Err(error) = fault_reports::report(self, &now) {
            log::error!("nothing has waited for a launch that failed: {error}");
        }

        let streams = self.locked(|schedule| std::mem::take(&mut schedule.sender.streams));
        let queues = self.locked(|schedule| std::mem::take(&mut schedule.sender.queues.all));
        for stream in streams.into_values() {
            if let Some(released) = &stream.placeholders.newest {
                drop(released.wait());
            }
        }
        for queue in queues.into_values() {
            queue.close();
        }
    }
}
