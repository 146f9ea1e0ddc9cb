//! Reads the records of [`Faults`](super::faults::Faults). That asks the driver and may wait, so it is done with the
//! schedule unlocked.

use super::clock::Clock;
use super::faults::UnreadRecord;
use super::scheduler::Scheduler;
use crate::Result;
use crate::driver::Outcome;

/// Reports the faults of the launches behind `clock`, which have ended.
#[inline]
pub fn report(scheduler: &Scheduler, clock: &Clock) -> Result<()> {
    if clock.is_empty() {
        return Ok(());
    }
    while let Some(record) = next_behind(scheduler, clock) {
        let outcome = scheduler.wait(&record.read.ticket)?;
        end_check(scheduler, &record, outcome);
    }
    scheduler.locked(|schedule| schedule.faults.report(clock))
}

/// Whether [`report`] would return at once.
pub fn are_ready(scheduler: &Scheduler, clock: &Clock) -> Result<bool> {
    while let Some(record) = next_behind(scheduler, clock) {
        match scheduler.outcome(&record.read.ticket)? {
            Some(outcome) => end_check(scheduler, &record, outcome),
            None => return Ok(false),
        }
    }
    Ok(true)
}

/// Looks at the records that have arrived, so that they can be used again. This never waits for a launch.
pub fn recycle_records(scheduler: &Scheduler) -> Result<()> {
    let has_arrived = |record: &UnreadRecord| matches!(record.read.ticket.peek(), Ok(Some(_)));
    while let Some(record) =
        scheduler.locked(|schedule| schedule.faults.oldest_unread().find(has_arrived))
    {
        match scheduler.outcome(&record.read.ticket)? {
            Some(outcome) => end_check(scheduler, &record, outcome),
            None => break,
        }
    }
    Ok(())
}

fn next_behind(scheduler: &Scheduler, clock: &Clock) -> Option<UnreadRecord> {
    let is_behind = |record: &UnreadRecord| clock.has_passed(record.stream, record.number);
    scheduler.locked(|schedule| schedule.faults.oldest_unread().find(is_behind))
}

fn end_check(scheduler: &Scheduler, record: &UnreadRecord, outcome: Outcome) {
    let bytes = match outcome {
        // SAFETY: the read has an outcome, so it has ended.
        Ok(()) => unsafe { record.read.value() }.first_chunk(),
        // A read fails with its launch, and that is reported as any other failure is.
        Err(_) => None,
    };
    scheduler.locked(|schedule| schedule.faults.end(record.stream, &record.read, bytes));
}
