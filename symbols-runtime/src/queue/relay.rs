//! Keeps a held command's place in a queue that the program uses too.
//!
//! The program's commands go straight to the driver, so they would overtake it. The shared queue therefore gets a marker
//! and then a barrier. The command runs on a queue of the library's own, after the marker, and its end lifts the barrier.

use super::ticket::Ticket;
use super::watcher::Watch;
use crate::Result;
use crate::driver::{Context, Event, Queue, UserEvent};

pub struct Relay {
    /// What the command must wait for.
    pub start: Event,
    /// Ends once the barrier is lifted.
    pub end: Event,
}

impl Relay {
    /// The barrier is lifted when `ticket` ends, even if this fails.
    pub fn new(context: &Context, queue: &Queue, ticket: &Ticket) -> Result<Self> {
        // Some drivers complete the commands of one flush together.
        let start = queue.marker().and_then(|marker| queue.flush().map(|()| marker))?;
        let baton = UserEvent::new(context)?;
        let (end, kept) = (baton.0.try_clone()?, start.try_clone()?);
        let (sender, receiver) = std::sync::mpsc::channel();
        // It always succeeds, since drivers do not recover from an event that fails. The program's own commands may
        // have had the driver cancel the marker and the barrier.
        let lift = move || {
            baton.end(Ok(()));
            receiver.try_iter().chain([kept]).for_each(|event: Event| event.leak_if_cancelled());
        };
        Watch::new(ticket.clone(), lift)?.detach();
        let _ = sender.send(queue.barrier(std::slice::from_ref(&end))?);
        queue.flush().map(|()| Self { start, end })
    }
}
