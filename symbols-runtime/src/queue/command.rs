//! A command, in a form that can be sent at once or kept for later.

use std::borrow::Cow;

use std::sync::Arc;

use super::bindings::Bindings;
use super::memory::{Memory, SamplerObject, Touch};
use super::saved::SavedKernel;
use super::ticket::Ticket;
use super::transfer::Transfer;
use crate::Result;
use crate::driver::NdRange;

/// What a failure means for a command, and what its own means for others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A launch, a copy, or a write to a buffer. It is cancelled if an event that it or its stream waits for fails, or if
    /// it reads lost data. What it should have written is then lost too.
    Work,
    /// A `wait_for`. It is like `Work`, but if it fails, all of the stream's later work is cancelled.
    Wait,
    /// A read, or the marker of a `synchronize`. It is cancelled like `Work`, but that is no failure of its stream.
    Query,
    /// A `record`. It is a query that also fails if earlier work of its stream has.
    Record,
    /// The library's own command, such as the write of a value that is already settled on the host. It is never cancelled,
    /// and need not wait for the rest of its stream. A write is sent again if the driver fails it.
    Internal,
}

pub enum Operation<'a> {
    Transfer(Transfer),
    /// A write of a copy of the bytes, which fit one arena.
    Staged {
        to: Arc<Memory>,
        offset_bytes: usize,
        bytes: Cow<'a, [u8]>,
    },
    /// A launch with the arguments that the kernel has now.
    Launch(&'a Bindings, &'a NdRange),
    /// A launch that is sent after its call has returned.
    SavedLaunch(Box<SavedKernel>, NdRange),
    Marker,
    /// Like a marker, but it also holds up the program's own commands on an out-of-order queue.
    Barrier,
}

/// An operation, and all that decides when it runs.
///
/// # Contract
///
/// The functions that send a command are `unsafe`, and demand this of it:
///
/// - Host memory that it names stays valid and otherwise untouched until it ends, and holds all of an image's region.
/// - A kernel is sound to run over its range with its arguments.
pub struct Command<'a> {
    pub operation: Operation<'a>,
    pub role: Role,
    pub touches: Cow<'a, [Touch]>,
    /// These are kept until the command ends. Drivers do that for memory objects themselves.
    pub samplers: Cow<'a, [Arc<SamplerObject>]>,
    /// The commands and events that it waits for, besides those that the order of the calls implies.
    pub after: Cow<'a, [Ticket]>,
    /// `None` if nothing will ask for its outcome.
    pub ticket: Option<Ticket>,
}

impl<'a> Command<'a> {
    #[inline]
    pub fn new(operation: Operation<'a>, role: Role, touches: &'a [Touch]) -> Self {
        Self {
            operation,
            role,
            touches: touches.into(),
            samplers: Cow::Borrowed(&[]),
            after: Cow::Borrowed(&[]),
            ticket: None,
        }
    }

    /// Makes it wait for these commands.
    pub fn after(self, after: &'a [Ticket]) -> Self {
        Self {
            after: Cow::Borrowed(after),
            ..self
        }
    }

    /// Has `ticket` stand for it.
    pub fn with_ticket(self, ticket: &Ticket) -> Self {
        Self {
            ticket: Some(ticket.clone()),
            ..self
        }
    }

    /// Whether it waits for anything but earlier commands.
    #[inline]
    pub fn has_conditions(&self) -> bool {
        !self.after.is_empty() || matches!(self.operation, Operation::SavedLaunch(..))
    }

    /// The *gates* are what must have ended before the command can be sent: the program's events, and the reads of values
    /// that a launch takes as arguments.
    pub fn gates(&self) -> impl Iterator<Item = &Ticket> {
        let saved = match &self.operation {
            Operation::SavedLaunch(saved, _) => Some(saved),
            _ => None,
        };
        let fetches = saved.into_iter().flat_map(|saved| saved.awaited());
        let values = fetches.map(|fetch| &fetch.ticket);
        self.after
            .iter()
            .filter(|ticket| ticket.is_foreign())
            .chain(values)
    }

    #[inline]
    pub fn is_launch(&self) -> bool {
        matches!(
            self.operation,
            Operation::Launch(..) | Operation::SavedLaunch(..)
        )
    }

    /// Whether it is a write from the host or a copy. An error from a wait for one means that it has not happened.
    pub fn is_write(&self) -> bool {
        matches!(self.operation, Operation::Transfer(_)) && self.role != Role::Query
    }

    pub fn staged_bytes(&self) -> usize {
        if let Operation::Staged { bytes, .. } = &self.operation {
            bytes.len()
        } else {
            0
        }
    }

    /// The same command in a form that can be held: it borrows nothing but the host memory of a transfer.
    pub fn into_owned(self) -> Result<Command<'static>> {
        let Self {
            operation,
            role,
            touches,
            samplers,
            after,
            ticket,
        } = self;
        let operation = match operation {
            Operation::Transfer(transfer) => Operation::Transfer(transfer),
            Operation::Staged {
                to,
                offset_bytes,
                bytes,
            } => Operation::Staged {
                to,
                offset_bytes,
                bytes: owned(bytes),
            },
            Operation::Launch(bindings, range) => {
                Operation::SavedLaunch(Box::new(bindings.save()?), *range)
            }
            Operation::SavedLaunch(saved, range) => Operation::SavedLaunch(saved, range),
            Operation::Marker => Operation::Marker,
            Operation::Barrier => Operation::Barrier,
        };
        Ok(Command {
            operation,
            role,
            touches: owned(touches),
            samplers: owned(samplers),
            after: owned(after),
            ticket,
        })
    }
}

fn owned<T: Clone>(items: Cow<'_, [T]>) -> Cow<'static, [T]> {
    Cow::Owned(items.into_owned())
}
