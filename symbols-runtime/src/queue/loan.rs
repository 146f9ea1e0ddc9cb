//! Host memory that a transfer has borrowed.

use std::marker::PhantomData;
use std::sync::Arc;

use super::certainty::wait_until_certain;
use super::clock::Clock;
use super::fault_reports;
use super::memory::Touch;
use super::scheduler::Scheduler;
use super::ticket::Ticket;
use super::transfer::Transfer;
use crate::Result;
use crate::driver::{Outcome, Queue, UserEvent};

/// A transfer that is still to use borrowed memory. Waiting is left to the caller, so that it can first unlock the
/// runtime. Dropping a loan waits too, and none is ever leaked. The default one has nothing to wait for.
#[must_use]
#[derive(Default)]
pub struct Loan<'a> {
    transfer: Option<(Arc<Scheduler>, Method)>,
    /// The launches whose faults a wait for the transfer reports.
    clock: Clock,
    memory: PhantomData<&'a mut [u8]>,
}

/// How a transfer is made. `internal_write` is what it writes, if the host already takes that as done.
pub(super) enum Method {
    /// The transfer is an ordinary command.
    Submitted(Ticket),
    /// The waiting thread makes the transfer with a blocking call, on a queue that it has claimed.
    Claimed {
        queue: Arc<Queue>,
        transfer: Transfer,
        internal_write: Option<Touch>,
    },
    /// The waiting thread gives the transfer to the copier once `turn` has ended. Later commands are held until `done` has.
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
    pub(super) unsafe fn new(scheduler: &Arc<Scheduler>, method: Method, clock: Clock) -> Self {
        Self {
            transfer: Some((scheduler.clone(), method)),
            clock,
            memory: PhantomData,
        }
    }

    #[inline]
    pub fn wait(mut self) -> Result<()> {
        let Some((scheduler, method)) = self.transfer.take() else {
            return Ok(());
        };
        finish(&scheduler, method)?;
        fault_reports::report(&scheduler, &self.clock)
    }

    /// Ends the borrow. Returns the transfer's ticket, unless the transfer is over.
    ///
    /// # Safety
    ///
    /// The memory must stay where it is, and untouched, until the ticket has ended.
    pub unsafe fn detach(mut self) -> Result<Option<Ticket>> {
        match self.transfer.take() {
            Some((_, Method::Submitted(ticket))) => Ok(Some(ticket)),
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
        if let Some((scheduler, method)) = self.transfer.take()
            && let Err(error) = finish(&scheduler, method)
        {
            log::warn!("an abandoned transfer failed: {error}");
        }
    }
}

/// Returns once the driver is done with the borrowed memory.
fn finish(scheduler: &Scheduler, method: Method) -> Outcome {
    match method {
        Method::Submitted(ticket) => wait_until_certain(|| scheduler.wait(&ticket)),
        Method::Claimed {
            queue,
            transfer,
            internal_write,
        } => {
            // SAFETY: the memory is borrowed, as `Loan::new` demands, and the queue is claimed.
            let outcome = unsafe { scheduler.copier.transfer_on(&queue, &transfer) };
            scheduler.end_claim(&outcome, internal_write);
            outcome
        }
        Method::Chunked {
            turn,
            done,
            transfer,
            internal_write,
        } => {
            let outcome = wait_until_certain(|| scheduler.wait(&turn))
                // SAFETY: the memory is borrowed, as `Loan::new` demands, and it is the transfer's turn.
                .and_then(|()| unsafe { scheduler.copier.transfer(&transfer) });
            if let Err(error) = &outcome {
                scheduler.locked(|schedule| {
                    let failures = &mut schedule.sender.failures;
                    failures.lose_for_good(internal_write.as_slice(), 0, error);
                });
            }
            done.end(outcome.clone());
            scheduler.dispatch();
            outcome
        }
    }
}
