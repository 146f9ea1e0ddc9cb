//! Host memory that a transfer has borrowed.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::command::Transfer;
use super::memory::Touch;
use super::scheduler::Scheduler;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Outcome, Queue, UserEvent};

/// How long a driver may refuse to say whether it still uses borrowed memory.
const PATIENCE: Duration = Duration::from_secs(60);

/// A transfer that is still to use borrowed memory. Waiting is left to the caller, so that it can first unlock the
/// runtime. Dropping it waits too, and it is never leaked.
#[must_use]
#[derive(Default)]
pub struct Loan<'a> {
    transfer: Option<(Arc<Scheduler>, Terms)>,
    /// The launches whose faults a wait for it reports.
    clock: Clock,
    memory: PhantomData<&'a mut [u8]>,
}

pub(super) enum Terms {
    Submitted(Ticket),
    /// The waiting thread is to make the transfer itself, on a queue that it has been given to itself. With what it
    /// writes, if it is internal_write.
    Claimed {
        queue: Arc<Queue>,
        transfer: Transfer,
        internal_write: Option<Touch>,
    },
    /// It is to give the transfer to the copier once `turn` has ended. Conflicting commands are held until `done` has.
    Chunked {
        turn: Ticket,
        done: UserEvent,
        transfer: Transfer,
        internal_write: Option<Touch>,
    },
}

impl Loan<'_> {
    /// # Safety
    ///
    /// The transfer's host memory must be borrowed for the result's lifetime, and hold all of an image's region.
    pub(super) unsafe fn new(scheduler: &Arc<Scheduler>, terms: Terms, clock: Clock) -> Self {
        Self {
            transfer: Some((scheduler.clone(), terms)),
            clock,
            memory: PhantomData,
        }
    }

    #[inline]
    pub fn wait(mut self) -> Result<()> {
        let Some((scheduler, terms)) = self.transfer.take() else {
            return Ok(());
        };
        end(&scheduler, terms)?;
        scheduler.report_faults(&self.clock)
    }

    /// Ends the borrow. Returns the transfer's ticket, unless it is over.
    ///
    /// # Safety
    ///
    /// The memory must stay where it is, and untouched, until the ticket has ended.
    pub unsafe fn detach(mut self) -> Result<Option<Ticket>> {
        match self.transfer.take() {
            Some((_, Terms::Submitted(ticket))) => Ok(Some(ticket)),
            other => {
                self.transfer = other;
                self.wait().map(|()| None)
            }
        }
    }
}

impl Drop for Loan<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((scheduler, terms)) = self.transfer.take()
            && let Err(error) = end(&scheduler, terms)
        {
            log::warn!("an abandoned transfer failed: {error}");
        }
    }
}

fn end(scheduler: &Scheduler, terms: Terms) -> Result<()> {
    match terms {
        Terms::Submitted(ticket) => wait_until_certain(|| scheduler.wait(&ticket)),
        Terms::Claimed {
            queue,
            transfer,
            internal_write,
        } => {
            // SAFETY: the memory is borrowed, as `Loan::new` demands, and the queue is claimed.
            let outcome = unsafe { scheduler.copier.transfer_on(&queue, &transfer) };
            scheduler.end_claim(&outcome, internal_write);
            outcome
        }
        Terms::Chunked {
            turn,
            done,
            transfer,
            internal_write,
        } => {
            // SAFETY: the memory is borrowed, as `Loan::new` demands, and it is the transfer's turn.
            let outcome = wait_until_certain(|| scheduler.wait(&turn))
                .and_then(|()| unsafe { scheduler.copier.transfer(&transfer) });
            if let Err(error) = &outcome {
                scheduler.locked(|schedule| {
                    schedule
                        .failures
                        .lose_for_good(internal_write.as_slice(), 0, error)
                });
            }
            done.end(outcome.clone());
            scheduler.dispatch();
            outcome
        }
    }
}

/// Repeats `wait` until the driver says how a command has ended.
///
/// To return before that would leave the driver with memory that the caller goes on to use or free. So if the driver
/// never says, the process is ended.
pub(super) fn wait_until_certain(wait: impl Fn() -> Result<Outcome>) -> Outcome {
    let mut first_refusal = None;
    loop {
        match wait() {
            Ok(outcome) => return outcome,
            Err(error) if first_refusal.get_or_insert_with(Instant::now).elapsed() > PATIENCE => {
                eprintln!(
                    "symbols-runtime: the driver will not say whether it still uses borrowed memory: {error}"
                );
                std::process::abort();
            }
            Err(_) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}
