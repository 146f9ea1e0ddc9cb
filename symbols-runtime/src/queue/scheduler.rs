//! The lock around the [`Schedule`], and the waiting for commands, which happens outside that lock.

use std::sync::mpsc;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::bindings::Bindings;
use super::copier::Copier;
use super::memory::{Memory, StreamId, Touch};
use super::schedule::Schedule;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Context, Event, NdRange, Outcome, Postponement, Queue};

/// A thread that waits for a held command is told when that leaves. It also dispatches by itself, this often.
const DISPATCH_INTERVAL: Duration = Duration::from_millis(10);

/// A runtime's queues.
pub struct Scheduler {
    pub(super) context: Arc<Context>,
    schedule: Mutex<Schedule>,
    /// Notified when held commands may have left, or a claim has ended.
    dispatched: Condvar,
    pub(super) copier: Copier,
    /// Tells the owner that the scheduler is gone. It is the last field, and so is dropped after the others.
    _alive: mpsc::Sender<()>,
}

/// # Streams and commands
impl Scheduler {
    pub(super) fn new(context: &Arc<Context>, alive: mpsc::Sender<()>) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let resume = move || {
                if let Some(this) = this.upgrade() {
                    this.dispatch();
                }
            };
            Self {
                context: context.clone(),
                schedule: Mutex::new(Schedule::new(context, Arc::new(resume))),
                dispatched: Condvar::new(),
                copier: Copier::new(context),
                _alive: alive,
            }
        })
    }

    #[inline]
    pub(super) fn locked<T>(&self, step: impl FnOnce(&mut Schedule) -> T) -> T {
        let _releases = Postponement::begin();
        step(&mut self.schedule.lock())
    }

    pub fn open(&self, queue: Queue) -> Result<StreamId> {
        self.locked(|schedule| schedule.open(queue))
    }

    /// Notes that a stream gets no more commands. Its work runs on.
    pub fn close(&self, stream: StreamId) {
        self.locked(|schedule| schedule.sender.stream(stream).is_closed = true);
    }

    /// A stream's queue, for the program's own commands.
    pub fn share(&self, stream: StreamId) -> Result<Arc<Queue>> {
        let _releases = Postponement::begin();
        let mut schedule = self.schedule.lock();
        // No queue is claimed after this. A transfer that has its claim may not be enqueued yet, and would then be
        // behind the placeholders of commands that are held for it.
        schedule.sender.queues.set_shared();
        self.dispatched
            .wait_while(&mut schedule, |schedule| schedule.is_claimed);
        schedule.share(stream)
    }

    /// Makes a buffer that has contents from the start. This waits for no stream.
    pub fn buffer_with(&self, contents: &[u8]) -> Result<Arc<Memory>> {
        self.copier.buffer_with(contents)
    }

    /// Enqueues a launch that waits for nothing, if nothing about it needs to be decided or recorded. Otherwise this
    /// returns `None`.
    ///
    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline]
    pub(super) unsafe fn launch_untracked(
        &self,
        bindings: &Bindings,
        range: &NdRange,
    ) -> Option<Result<()>> {
        let capacity = self.context.device.profile.queue_capacity;
        let mut schedule = self.schedule.lock();
        if !schedule.faults.is_empty() {
            return None;
        }
        let queue = schedule.direct_queue()?;
        // SAFETY: the caller's promise.
        unsafe { queue.launch_untracked(bindings, range, capacity) }
    }

    pub(super) fn dispatch(&self) {
        self.locked(Schedule::dispatch);
        self.dispatched.notify_all();
    }

    pub(super) fn end_claim(&self, outcome: &Outcome, internal_write: Option<Touch>) {
        self.locked(|schedule| schedule.end_claim(outcome, internal_write));
        self.dispatched.notify_all();
    }
}

/// # Waiting
impl Scheduler {
    /// Frees what ended commands have kept alive, and waits while the stream is too far ahead of the device.
    #[cold]
    pub fn throttle(&self, stream: StreamId) {
        self.wait_for_backlog(|schedule| !schedule.backlog.is_full(stream));
        // The caller's command is on its way, so this is no error of its call.
        if let Err(error) = self.wait_for_room(stream) {
            log::warn!("cannot tell how far the device has got: {error}");
        }
    }

    fn wait_for_room(&self, stream: StreamId) -> Result<()> {
        self.wait_for_each(|schedule| {
            schedule.settle()?;
            if schedule.is_claimed {
                return Ok(None);
            }
            let queue = schedule.sender.stream(stream).main_queue;
            schedule.sender.queues.congestion(queue)
        })
    }

    /// Lets held commands leave until `is_enough`.
    pub(super) fn wait_for_backlog(&self, is_enough: impl Fn(&Schedule) -> bool) {
        let _releases = Postponement::begin();
        let mut schedule = self.schedule.lock();
        while !is_enough(&schedule) {
            schedule.dispatch();
            if !is_enough(&schedule) {
                self.dispatched.wait_for(&mut schedule, DISPATCH_INTERVAL);
            }
        }
        self.dispatched.notify_all();
    }

    /// Waits for the events that `next` picks with the schedule locked, until it picks none.
    fn wait_for_each(&self, next: impl Fn(&mut Schedule) -> Result<Option<Event>>) -> Result<()> {
        while let Some(event) = self.locked(&next)? {
            // Settling notes the outcome, and the next `synchronize` reports it.
            drop(event.wait()?);
        }
        Ok(())
    }

    /// Waits for the tracked commands that `is_wanted` picks by stream and order.
    pub(super) fn wait_for_tracked(&self, is_wanted: impl Fn(StreamId, u64) -> bool) -> Result<()> {
        self.wait_for_each(|schedule| schedule.sender.queues.newest_unended(&is_wanted))?;
        self.locked(Schedule::settle)
    }

    /// A command's outcome, or `None` while it is still to end. An error means that the driver does not say.
    pub(super) fn outcome(&self, ticket: &Ticket) -> Result<Option<Outcome>> {
        if ticket.is_held() {
            self.dispatch();
        }
        Ok(ticket.ending()?.map(|ending| self.verdict(ticket, ending)))
    }

    /// Waits for a command's outcome. An error means that the driver does not say whether it has ended.
    pub(super) fn wait(&self, ticket: &Ticket) -> Result<Outcome> {
        if ticket.is_held() {
            self.wait_for_backlog(|_| !ticket.is_held());
        }
        let ending = ticket.wait_for_ending()?;
        Ok(self.verdict(ticket, ending))
    }

    /// The outcome of a command that the driver says has ended so. One that it has completed has failed all the same if it
    /// used the results of one that failed, and only settling the commands before it shows that.
    fn verdict(&self, ticket: &Ticket, ending: Outcome) -> Outcome {
        if ticket.is_foreign() {
            return ticket.verdict(ending);
        }
        let settled = self.wait_for_each(|schedule| {
            schedule.settle()?;
            if ending.is_err() || schedule.is_claimed {
                return Ok(None);
            }
            // The commands before it have ended too, but a driver may take a moment to say so.
            schedule.sender.queues.oldest_in_queue_of(ticket)
        });
        ticket.verdict(ending).and(settled)
    }
}
