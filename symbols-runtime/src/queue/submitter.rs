//! Hands one call's commands to the scheduler, and notes what the call must wait for afterwards.
//!
//! The runtime is locked meanwhile, so nothing here waits.

use std::sync::Arc;

use super::clock::Clock;
use super::command::{Command, Operation, Role};
use super::loan::{Loan, Method};
use super::memory::{Access, StreamId, Touch};
use super::scheduler::Scheduler;
use super::ticket::Ticket;
use super::transfer::Transfer;
use crate::Result;
use crate::driver::UserEvent;

/// When a call can wait for a transfer of its borrowed memory.
#[derive(PartialEq, Eq)]
pub enum Lending {
    /// The call waits for the [`Loan`] as soon as it has unlocked the runtime, so the transfer may start only then.
    Awaited,
    /// The transfer must be accepted or refused before the runtime is unlocked.
    Immediate,
    /// The call is a step of a larger one, which keeps the runtime locked. A write is made from a copy.
    Deferred,
}

pub struct Submitter<'a> {
    pub scheduler: &'a Arc<Scheduler>,
    pub stream: StreamId,
    pub lending: Lending,
    /// The writes that were made from copies because of [`Lending::Deferred`].
    pub deferred_writes: Vec<Ticket>,
    /// Whether the call should go on to [`Scheduler::throttle`], once it has unlocked the runtime.
    pub needs_throttle: bool,
}

impl Submitter<'_> {
    /// # Safety
    ///
    /// The command must meet the contract of [`Command`].
    #[inline]
    pub unsafe fn submit(&mut self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.needs_throttle |= self
            .scheduler
            .locked(|schedule| unsafe { schedule.submit(self.stream, command) })?;
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`submit`](Self::submit).
    pub unsafe fn submit_with_ticket(&mut self, command: Command<'_>) -> Result<Ticket> {
        let ticket = Ticket::default();
        // SAFETY: the caller's promise.
        unsafe { self.submit(command.with_ticket(&ticket)) }?;
        Ok(ticket)
    }

    /// Submits a transfer between two memory objects, or a fill.
    pub fn submit_on_device(
        &mut self,
        role: Role,
        transfer: Transfer,
        touches: &[Touch],
    ) -> Result<()> {
        assert!(!transfer.uses_host_memory());
        // SAFETY: the command names no host memory and no kernel.
        unsafe { self.submit(Command::new(Operation::Transfer(transfer), role, touches)) }
    }

    /// Starts or arranges a transfer that uses the caller's memory in place, in the fastest way that is open.
    ///
    /// # Safety
    ///
    /// The transfer's host memory must be borrowed for `'b`, and hold all of an image's region.
    pub unsafe fn lend<'b>(
        &mut self,
        role: Role,
        transfer: Transfer,
        touch: Touch,
    ) -> Result<Loan<'b>> {
        let scheduler = self.scheduler;
        let clock = if role == Role::Query {
            let touches = std::slice::from_ref(&touch);
            scheduler.locked(|schedule| schedule.faults.behind(self.stream, touches))
        } else {
            Clock::default()
        };
        let is_awaited = self.lending == Lending::Awaited;
        let method =
            if is_awaited && scheduler.copier.suits(&transfer) && !self.program_has_a_queue() {
                self.reserve_for_copier(role, transfer, touch)?
            } else if is_awaited
                && scheduler.context.device.profile.blocking_is_faster
                && let Some(queue) = scheduler.locked(|schedule| schedule.claim())
            {
                // The throttle could wait for commands that are held for this transfer.
                self.needs_throttle = false;
                Method::Claimed {
                    queue,
                    transfer,
                    internal_write: (role == Role::Internal).then_some(touch),
                }
            } else {
                let touches = [touch];
                let command = Command::new(Operation::Transfer(transfer), role, &touches);
                // SAFETY: the caller's promise, and the loan keeps the borrow until the command has ended.
                Method::Submitted(unsafe { self.submit_with_ticket(command) }?)
            };
        // SAFETY: the caller's promise.
        Ok(unsafe { Loan::new(scheduler, method, clock) })
    }

    /// Keeps a place in the order for a transfer that the copier makes, with a marker on each side of it.
    fn reserve_for_copier(
        &mut self,
        role: Role,
        transfer: Transfer,
        touch: Touch,
    ) -> Result<Method> {
        let done = UserEvent::new(&self.scheduler.context)?;
        let after_transfer = [Ticket::foreign(done.0.try_clone()?, false)];
        let internal_write = (role == Role::Internal).then(|| touch.clone());

        let mut touches = [touch];
        let opening = Command::new(Operation::Marker, role, &touches);
        // SAFETY: a marker names no host memory.
        let turn = unsafe { self.submit_with_ticket(opening) }?;

        // If the bytes are lost, the closing marker must not count as writing them again.
        if touches[0].is_write() {
            touches[0].access = Access::Update;
        }
        let closing = Command::new(Operation::Marker, role, &touches).after(&after_transfer);
        // SAFETY: as above.
        unsafe { self.submit(closing) }?;

        // The throttle could wait for commands that are held for this transfer.
        self.needs_throttle = false;
        Ok(Method::Chunked {
            turn,
            done,
            transfer,
            internal_write,
        })
    }

    /// Whether the program has one of the runtime's queues.
    pub fn program_has_a_queue(&self) -> bool {
        self.scheduler
            .locked(|schedule| schedule.sender.queues.is_shared())
    }
}
