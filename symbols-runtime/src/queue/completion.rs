//! The end of a command, as the program sees it. It can outlive the runtime.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::fault_reports;
use super::scheduler::Scheduler;
use super::ticket::Ticket;
use super::watcher::Watch;
use crate::driver::{Context, Event, Outcome, UserEvent};
use crate::{Error, Result};

#[derive(Clone)]
pub struct Completion {
    pub ticket: Ticket,
    /// Once the scheduler is gone, all commands have ended and their tickets have their verdicts.
    scheduler: Weak<Scheduler>,
}

impl Completion {
    pub fn new(scheduler: &Arc<Scheduler>, ticket: Ticket) -> Self {
        let scheduler = if ticket.is_foreign() {
            Weak::new()
        } else {
            Arc::downgrade(scheduler)
        };
        Self { ticket, scheduler }
    }

    /// The outcome, or `None` while the command is still to end. An error means that the driver does not say.
    pub fn outcome(&self) -> Result<Option<Outcome>> {
        match self.scheduler.upgrade() {
            Some(scheduler) => scheduler.outcome(&self.ticket),
            None => {
                let ending = self.ticket.ending()?;
                Ok(ending.map(|ending| self.ticket.verdict(ending)))
            }
        }
    }

    /// Whether the command has ended. If it failed, or a launch behind it has a fault to report, this is an error.
    pub fn is_complete(&self) -> Result<bool> {
        if !self.peek()? {
            return Ok(false);
        }
        let (Some(clock), Some(scheduler)) = (self.ticket.clock(), self.scheduler.upgrade()) else {
            return Ok(true);
        };
        if !fault_reports::are_ready(&scheduler, clock)? {
            return Ok(false);
        }
        fault_reports::report(&scheduler, clock).map(|()| true)
    }

    /// Waits, and reports the faults of the launches behind the command. After another error it may still be running.
    pub fn wait(&self) -> Result<()> {
        self.wait_for_end()?;
        match (self.ticket.clock(), self.scheduler.upgrade()) {
            (Some(clock), Some(scheduler)) => fault_reports::report(&scheduler, clock),
            _ => Ok(()),
        }
    }

    /// What [`is_complete`](Self::is_complete) says of the command itself. It uses up no report of a fault.
    pub fn peek(&self) -> Result<bool> {
        match self.outcome()? {
            Some(outcome) => outcome.map(|()| true),
            None => Ok(false),
        }
    }

    fn wait_for_end(&self) -> Result<()> {
        match self.scheduler.upgrade() {
            Some(scheduler) => scheduler.wait(&self.ticket)?,
            None => self.ticket.verdict(self.ticket.wait_for_ending()?),
        }
    }

    /// Waits, and returns when the command started and ended, in the device's nanoseconds.
    pub fn times(&self) -> Result<Range<u64>> {
        self.wait()?;
        self.ticket
            .event()
            .ok_or_else(|| Error::invalid("the command never reached the device"))?
            .times()
    }

    /// An event of the driver's that ends as the command does.
    pub fn export(&self, context: &Context) -> Result<Event> {
        if let Some(event) = self.ticket.event()
            && self.ticket.cause().is_none()
        {
            return event.try_clone();
        }
        // A held command has no event yet, and a cancelled one has that of a marker, which succeeds.
        let proxy = UserEvent::new(context)?;
        let event = proxy.0.try_clone()?;
        match self.outcome()? {
            Some(outcome) => proxy.end(outcome),
            None => {
                let this = self.clone();
                let end_proxy = move || proxy.end(this.wait_for_end());
                Watch::new(self.ticket.clone(), end_proxy)?.detach();
            }
        }
        Ok(event)
    }
}
