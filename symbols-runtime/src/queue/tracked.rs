//! A command in flight that has an event, and what recovery needs to know of it.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::command::{Operation, Role};
use super::memory::Memory;
use super::ticket::Ticket;
use super::transfer::{Host, Transfer};
use crate::Result;
use crate::driver::{Event, Outcome};

pub struct Tracked {
    /// The command's place in its queue.
    pub position: u64,
    /// Its place among all of the runtime's commands, in the order of the calls.
    pub order: u64,
    pub role: Role,
    pub ticket: Option<Ticket>,
    /// `None` if the ticket has the event.
    pub own_event: Option<Event>,
    /// `None` until the driver has given it.
    pub outcome: Option<Outcome>,
    /// Whether recovery has counted the command as failed.
    pub is_blamed: bool,
    pub redo: Option<Redo>,
}

impl Tracked {
    pub fn event(&self) -> &Event {
        self.own_event
            .as_ref()
            .or_else(|| self.ticket.as_ref()?.event())
            .expect("a tracked command has an event")
    }

    /// Asks the driver for the outcome, unless it is known. `None` while the command has not ended.
    pub fn examine(&mut self) -> Result<Option<&Outcome>> {
        if self.outcome.is_none() {
            self.outcome = self.event().peek()?;
        }
        Ok(self.outcome.as_ref())
    }

    /// Whether the driver is known to have failed the command.
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Some(Err(_)))
    }

    /// Whether it has failed, and recovery has yet to deal with that.
    pub fn has_new_failure(&self) -> bool {
        self.has_failed() && !self.is_blamed
    }
}

/// What it takes to make a write again.
pub struct Redo {
    pub to: Weak<Memory>,
    pub bytes: Range<usize>,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// The bytes are in an arena, and so are valid until the command is retired.
    Staged(Host),
    /// The bytes are valid while the command's ticket lives, if that keeps them.
    Kept(Host),
    Byte(u8),
}

impl Redo {
    /// `None` unless the operation is a write from the host or a fill. `staged` is where its bytes were copied to.
    pub fn of(operation: &Operation<'_>, staged: Option<Host>) -> Option<Self> {
        let new = |to: &Arc<Memory>, start_bytes: usize, size_bytes: usize, content| Self {
            to: Arc::downgrade(to),
            bytes: start_bytes..start_bytes + size_bytes,
            content,
        };
        Some(match operation {
            Operation::Staged {
                to,
                offset_bytes,
                bytes,
            } => new(to, *offset_bytes, bytes.len(), Content::Staged(staged?)),
            Operation::Transfer(Transfer::Write {
                to,
                offset_bytes,
                from,
            }) => new(to, *offset_bytes, from.0.len(), Content::Kept(*from)),
            Operation::Transfer(Transfer::Fill { to, bytes, byte }) => {
                new(to, bytes.start, bytes.len(), Content::Byte(*byte))
            }
            _ => return None,
        })
    }
}
