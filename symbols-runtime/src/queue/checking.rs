//! Reads the records of [`Faults`](super::faults::Faults). It may ask the driver and wait, so the schedule is unlocked.

use super::clock::Clock;
use super::fetch::Fetch;
use super::memory::LaneId;
use super::scheduler::Scheduler;
use crate::Result;
use crate::driver::Outcome;

impl Scheduler {
    /// Reports the faults of the launches behind `clock`, which have ended.
    #[inline]
    pub(super) fn report_faults(&self, clock: &Clock) -> Result<()> {
        if clock.is_empty() {
            return Ok(());
        }
        while let Some((lane, read)) = self.next_unread(clock) {
            let outcome = self.wait(&read.ticket)?;
            self.end_check(lane, &read, outcome);
        }
        self.locked(|schedule| schedule.faults.report(clock))
    }

    /// Whether [`report_faults`](Self::report_faults) would return at once.
    pub(super) fn has_read_records(&self, clock: &Clock) -> Result<bool> {
        while let Some((lane, read)) = self.next_unread(clock) {
            match self.outcome(&read.ticket)? {
                Some(outcome) => self.end_check(lane, &read, outcome),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Looks at the records that have arrived, so that they can be used again. It never waits.
    pub(super) fn recycle_records(&self) -> Result<()> {
        loop {
            let arrived = self.locked(|schedule| {
                let mut oldest = schedule.faults.oldest_unread();
                let found = oldest.find(|(.., read)| matches!(read.ticket.peek(), Ok(Some(_))));
                found.map(|(lane, _, read)| (lane, read.clone()))
            });
            let Some((lane, read)) = arrived else {
                return Ok(());
            };
            let Some(outcome) = self.outcome(&read.ticket)? else {
                return Ok(());
            };
            self.end_check(lane, &read, outcome);
        }
    }

    fn next_unread(&self, clock: &Clock) -> Option<(LaneId, Fetch)> {
        self.locked(|schedule| {
            let mut oldest = schedule.faults.oldest_unread();
            let found = oldest.find(|&(lane, number, _)| clock.has_passed(lane, number));
            found.map(|(lane, _, read)| (lane, read.clone()))
        })
    }

    /// A read fails with its launch, and that is reported as any other failure is.
    fn end_check(&self, lane: LaneId, read: &Fetch, outcome: Outcome) {
        // SAFETY: the read has an outcome, so it has ended.
        let bytes = outcome
            .ok()
            .and_then(|()| unsafe { read.value() }.first_chunk());
        self.locked(|schedule| schedule.faults.end(lane, read, bytes));
    }
}
