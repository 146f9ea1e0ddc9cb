//! `synchronize`, in two steps: marking the end of the work with the runtime locked, and waiting for it unlocked.

use super::clock::Clock;
use super::command::{Command, Operation, Role};
use super::fault_reports;
use super::memory::StreamId;
use super::schedule::Schedule;
use super::scheduler::Scheduler;
use super::ticket::Ticket;
use crate::Result;

/// The end of some streams' work so far.
pub struct Checkpoints<'a> {
    scheduler: &'a Scheduler,
    points: Vec<Checkpoint>,
}

struct Checkpoint {
    stream: StreamId,
    /// The marker's number in the order in which the commands of all streams were submitted.
    order: u64,
    marker: Ticket,
}

impl Checkpoint {
    fn mark(schedule: &mut Schedule, stream: StreamId) -> Result<Self> {
        let marker = Ticket::default();
        let command = Command::new(Operation::Marker, Role::Query, &[]).with_ticket(&marker);
        // SAFETY: a marker names no host memory.
        unsafe { schedule.submit(stream, command) }?;
        Ok(Self {
            stream,
            order: schedule.newest_order,
            marker,
        })
    }
}

impl<'a> Checkpoints<'a> {
    /// Marks the end of one stream's work, or of all streams', those that have been dropped too.
    pub fn mark(scheduler: &'a Scheduler, only: Option<StreamId>) -> Result<Self> {
        let points = scheduler.locked(|schedule| {
            let streams = match only {
                Some(stream) => vec![stream],
                None => schedule.sender.streams.keys().copied().collect(),
            };
            let mark = |stream| Checkpoint::mark(schedule, stream);
            streams.into_iter().map(mark).collect::<Result<_>>()
        })?;
        Ok(Self { scheduler, points })
    }

    /// Waits for the work before the checkpoints. If any of it has failed, this reports that, and later work goes on.
    pub fn wait(&self) -> Result<()> {
        let mut markers = Ok(());
        for point in &self.points {
            if let Err(error) = self.scheduler.wait(&point.marker)? {
                // The driver may have cancelled the marker while earlier commands run on.
                let is_earlier = |stream, order| stream == point.stream && order <= point.order;
                self.scheduler.wait_for_tracked(is_earlier)?;
                markers = markers.and(Err(error));
            }
        }
        self.scheduler
            .locked(|schedule| self.report_failures(schedule))?;
        markers?;

        // The markers' clocks say which launches came before them, and so whose faults this wait reports.
        let mut clock = Clock::default();
        clock.merge_all(self.points.iter().filter_map(|point| point.marker.clock()));
        fault_reports::report(self.scheduler, &clock)
    }

    /// Returns the failure of the first stream that has one. Those of the other streams count as reported too.
    fn report_failures(&self, schedule: &mut Schedule) -> Result<()> {
        let failures = &mut schedule.sender.failures;
        let mut first = Ok(());
        for point in &self.points {
            let report = failures.report(point.stream, point.order, schedule.newest_order);
            first = first.and(report);
        }
        // A command that is still held may have to be cancelled for a failure that has been reported.
        if schedule.backlog.is_empty() {
            failures.forget_reported();
        }
        first
    }
}
