//! Reads the records of [`Faults`](super::faults::Faults). It may ask the driver and wait, so the schedule is unlocked.

use super::clock::Clock;
use super::fetch::Fetch;
use super::memory::StreamId;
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
        while let Some((stream, read)) = self.next_unread(clock) {
            let outcome = self.wait(&read.ticket)?;
            self.end_check(stream, &read, outcome);
        }
        self.locked(|schedule| schedule.faults.report(clock))
    }

    /// Whether [`report_faults`](Self::report_faults) would return at once.
    pub(super) fn has_read_records(&self, clock: &Clock) -> Result<bool> {
        while let Some((stream, read)) = self.next_unread(clock) {
            match self.outcome(&read.ticket)? {
                Some(outcome) => self.end_check(stream, &read, outcome),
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
                found.map(|(stream, _, read)| (stream, read.clone()))
            });
            let Some((stream, read)) = arrived else {
                return Ok(());
            };
            let Some(outcome) = self.outcome(&read.ticket)? else {
                return Ok(());
            };
            self.end_check(stream, &read, outcome);
        }
    }

    fn next_unread(&self, clock: &Clock) -> Option<(StreamId, Fetch)> {
        self.locked(|schedule| {
            let mut oldest = schedule.faults.oldest_unread();
            let found = oldest.find(|&(stream, number, _)| clock.has_passed(stream, number));
            found.map(|(stream, _, read)| (stream, read.clone()))
        })
    }

    /// A read fails with its launch, and that is reported as any other failure is.
    fn end_check(&self, stream: StreamId, read: &Fetch, outcome: Outcome) {
        // SAFETY: the read has an outcome, so it has ended.
        let bytes = outcome
            .ok()
            .and_then(|()| unsafe { read.value() }.first_chunk());
        self.locked(|schedule| schedule.faults.end(stream, read, bytes));
    }
}
