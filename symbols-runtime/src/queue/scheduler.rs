//! The lock around a [`Schedule`], and all waiting, which happens outside it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::bindings::Bindings;
use super::clock::Clock;
use super::command::{Command, Operation, Role};
use super::copier::Copier;
use super::memory::{Memory, StreamId, Touch};
use super::schedule::Schedule;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Context, Event, NdRange, Outcome, Postponement, Queue};

/// A thread that waits for a held command is told when that leaves. It also looks for itself, this often.
const LOOKING: Duration = Duration::from_millis(10);

/// A runtime's queues.
pub struct Scheduler {
    pub(super) context: Arc<Context>,
    schedule: Mutex<Schedule>,
    /// Notified when held commands may have left.
    dispatched: Condvar,
    pub(super) copier: Copier,
}

/// The end of a stream's work so far.
pub struct Checkpoint {
    stream: StreamId,
    order: u64,
    marker: Ticket,
}

impl Scheduler {
    pub fn new(context: &Arc<Context>) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let resume = move || this.upgrade().iter().for_each(|this| this.dispatch());
            Self {
                context: context.clone(),
                schedule: Mutex::new(Schedule::new(context, Arc::new(resume))),
                dispatched: Condvar::new(),
                copier: Copier::new(context),
            }
        })
    }

    #[inline]
    pub(super) fn locked<T>(&self, step: impl FnOnce(&mut Schedule) -> T) -> T {
        let _releases = Postponement::begin();
        step(&mut self.schedule.lock())
    }

    /// Makes a buffer that has contents from the start. It is in no stream's order, and waits for none.
    pub fn buffer_with(&self, contents: &[u8]) -> Result<Arc<Memory>> {
        self.copier.load(contents)
    }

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
        // SAFETY: the caller's promise.
        unsafe {
            schedule
                .clear_track()?
                .launch_unseen(bindings, range, capacity)
        }
    }

    pub fn open(&self, queue: Queue) -> Result<StreamId> {
        self.locked(|schedule| schedule.open(queue))
    }

    /// Its work runs on.
    pub fn close(&self, stream: StreamId) {
        self.locked(|schedule| schedule.state(stream).is_closed = true);
    }

    /// A stream's queue, for the program's own commands.
    pub fn share(&self, stream: StreamId) -> Result<Arc<Queue>> {
        let _releases = Postponement::begin();
        let mut schedule = self.schedule.lock();
        // No queue is claimed after this. A transfer that has its claim may not be enqueued yet, and would then be
        // behind the stand-ins of commands that are held for it.
        schedule.queues.expose();
        self.dispatched
            .wait_while(&mut schedule, |schedule| schedule.is_claimed);
        schedule.share(stream)
    }

    pub(super) fn dispatch(&self) {
        self.locked(Schedule::dispatch);
        self.dispatched.notify_all();
    }

    /// Waits for held commands to leave until `is_enough`.
    fn wait_for_backlog(&self, is_enough: impl Fn(&Schedule) -> bool) {
        let _releases = Postponement::begin();
        let mut schedule = self.schedule.lock();
        while !is_enough(&schedule) {
            schedule.dispatch();
            if !is_enough(&schedule) {
                self.dispatched.wait_for(&mut schedule, LOOKING);
            }
        }
        self.dispatched.notify_all();
    }

    /// Gives up what has ended, and waits while the stream is too far ahead of the device.
    #[cold]
    pub fn throttle(&self, stream: StreamId) {
        self.wait_for_backlog(|schedule| !schedule.backlog.is_full(stream));
        let congestion = |schedule: &mut Schedule| {
            schedule.settle()?;
            let own = schedule.state(stream).own;
            if schedule.is_claimed {
                Ok(None)
            } else {
                schedule.queues.congestion(own)
            }
        };
        let steps = || -> Result<()> {
            while let Some(oldest) = self.locked(congestion)? {
                // The next `synchronize` reports its outcome.
                drop(oldest.wait()?);
            }
            Ok(())
        };
        // The caller's command is on its way, so this is no error of its call.
        if let Err(error) = steps() {
            log::warn!("cannot tell how far the device has got: {error}");
        }
    }

    pub(super) fn end_claim(&self, outcome: &Outcome, upkeep: Option<Touch>) {
        self.locked(|schedule| schedule.end_claim(outcome, upkeep));
        self.dispatched.notify_all();
    }

    /// `None` while the command is still to end. An error means that the driver does not say.
    pub(super) fn outcome(&self, ticket: &Ticket) -> Result<Option<Outcome>> {
        if ticket.is_held() {
            self.dispatch();
        }
        Ok(ticket.ending()?.map(|ending| self.verdict(ticket, ending)))
    }

    /// An error means that the driver does not say whether the command has ended.
    pub(super) fn wait(&self, ticket: &Ticket) -> Result<Outcome> {
        if ticket.is_held() {
            self.wait_for_backlog(|_| !ticket.is_held());
        }
        Ok(self.verdict(ticket, ticket.event().map_or(Ok(Ok(())), Event::wait)?))
    }

    /// A command that the driver has completed has failed all the same if it used the results of one that did not.
    fn verdict(&self, ticket: &Ticket, ending: Outcome) -> Outcome {
        let lags = |schedule: &mut Schedule| {
            schedule.settle().map(|()| {
                ending.is_ok() && !schedule.is_claimed && schedule.queues.is_in_flight(ticket)
            })
        };
        // The commands before it have ended too, but a driver may take a moment to say so.
        let mut settled = Ok(!ticket.is_foreign());
        while let Ok(true) = settled {
            settled = self.locked(lags).inspect(|&lags| {
                if lags {
                    std::thread::yield_now()
                }
            });
        }
        ticket.verdict(ending).and(settled.map(drop))
    }

    /// Marks the end of one stream's work, or of all streams', those that have been dropped too.
    pub fn checkpoints(&self, only: Option<StreamId>) -> Result<Vec<Checkpoint>> {
        self.locked(|schedule| {
            let streams: Vec<_> = only.map_or_else(
                || schedule.streams.keys().copied().collect(),
                |stream| vec![stream],
            );
            let mark = |stream| {
                let marker = Ticket::default();
                let command = Command {
                    ticket: Some(marker.clone()),
                    ..Command::new(Operation::Marker, Role::Query, &[])
                };
                // SAFETY: a marker names no memory.
                unsafe { schedule.submit(stream, command) }?;
                Ok(Checkpoint {
                    stream,
                    order: schedule.newest,
                    marker,
                })
            };
            streams.into_iter().map(mark).collect()
        })
    }

    /// Waits for the work before the checkpoints. If any of it has failed, this reports that, and later work goes on.
    pub fn synchronize(&self, checkpoints: &[Checkpoint]) -> Result<()> {
        let mut outcome = Ok(());
        for &Checkpoint {
            stream,
            order,
            ref marker,
        } in checkpoints
        {
            if let Err(error) = self.wait(marker)? {
                // The driver may have cancelled the marker while earlier commands run on.
                self.wait_for_flights(|other, at| other == stream && at <= order)?;
                outcome = outcome.and(Err(error));
            }
        }
        let report = |schedule: &mut Schedule| {
            let reports = checkpoints.iter().map(|point| {
                schedule
                    .failures
                    .report(point.stream, point.order, schedule.newest)
            });
            let report = reports.fold(Ok(()), Result::and);
            if schedule.backlog.is_empty() {
                schedule.failures.forget_reported();
            }
            report
        };
        self.locked(report).and(outcome)?;
        let mut clock = Clock::default();
        clock.merge_all(checkpoints.iter().filter_map(|point| point.marker.clock()));
        self.report_faults(&clock)
    }

    /// Waits for the commands with events that `is_wanted` picks by stream and order.
    fn wait_for_flights(&self, is_wanted: impl Fn(StreamId, u64) -> bool) -> Result<()> {
        while let Some(event) =
            self.locked(|schedule| schedule.queues.newest_unended(&is_wanted))?
        {
            drop(event.wait()?);
        }
        self.locked(Schedule::settle)
    }

    /// Waits for all work, and releases the queues. No command may follow.
    pub fn shut_down(self: &Arc<Self>) {
        self.wait_for_backlog(|schedule| schedule.backlog.is_empty());
        if let Err(error) = self
            .locked(|schedule| schedule.queues.cover())
            .and_then(|()| self.wait_for_flights(|_, _| true))
        {
            log::debug!("the runtime's last commands cannot be waited for one by one: {error}");
        }
        if let Err(error) = self.report_faults(&self.locked(|schedule| schedule.faults.now())) {
            log::error!("nothing has waited for a launch that failed: {error}");
        }
        let (streams, queues) = self.locked(|schedule| {
            (
                std::mem::take(&mut schedule.streams),
                std::mem::take(&mut schedule.queues.all),
            )
        });
        for placeholder in streams
            .into_values()
            .filter_map(|state| state.last_placeholder)
        {
            drop(placeholder.wait());
        }
        queues.into_values().for_each(|track| track.close());
        // Another thread may be looking at the empty schedule. The driver's context should go with the runtime.
        while Arc::strong_count(self) > 1 {
            std::thread::yield_now();
        }
    }
}
