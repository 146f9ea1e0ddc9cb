//! A command, in a form that can be sent at once or kept for later.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::bindings::{Bindings, Saved};
use super::memory::{Memory, SamplerObject, Touch};
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{self, Block, NdRange};

/// What a failure means for a command, and what its own means for others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Cancelled if an event that it or its stream waits for fails, or if it needs data that failed work has not
    /// written. What it should have written is then lost too.
    Work,
    /// Like `Work`, and it is what makes its stream wait.
    Wait,
    /// Cancelled like `Work`, but nothing else is lost with it.
    Query,
    /// A query that also fails if earlier work of its stream has.
    Record,
    /// Gives the device a value that is already settled on the host. It is never cancelled, need not wait for the rest
    /// of its stream, and is sent again if the driver cancels it.
    Internal,
}

/// Host memory that the driver may use until a command ends.
#[derive(Clone, Copy)]
pub struct Host(pub *mut [u8]);

// SAFETY: it is only an address. Whoever makes a command of it vouches for the memory, whichever thread sends that.
unsafe impl Send for Host {}

impl Host {
    /// For a command that only reads it.
    pub fn of(bytes: &[u8]) -> Self {
        Self(std::ptr::from_ref(bytes).cast_mut())
    }

    pub fn part(self, bytes: Range<usize>) -> Self {
        Self(std::ptr::slice_from_raw_parts_mut(
            self.0.cast::<u8>().wrapping_add(bytes.start),
            bytes.len(),
        ))
    }
}

/// What moves or sets bytes.
pub enum Transfer {
    Write {
        to: Arc<Memory>,
        offset_bytes: usize,
        from: Host,
    },
    Read {
        from: Arc<Memory>,
        offset_bytes: usize,
        to: Host,
    },
    Copy {
        from: Arc<Memory>,
        bytes: Range<usize>,
        to: Arc<Memory>,
        to_offset_bytes: usize,
    },
    Fill {
        to: Arc<Memory>,
        bytes: Range<usize>,
        byte: u8,
    },
    WriteImage {
        to: Arc<Memory>,
        block: Block,
        from: Host,
    },
    ReadImage {
        from: Arc<Memory>,
        block: Block,
        to: Host,
    },
    ToImage {
        from: Arc<Memory>,
        offset_bytes: usize,
        to: Arc<Memory>,
        block: Block,
    },
    FromImage {
        from: Arc<Memory>,
        block: Block,
        to: Arc<Memory>,
        offset_bytes: usize,
    },
}

impl Transfer {
    pub fn uses_host_memory(&self) -> bool {
        matches!(
            self,
            Self::Write { .. }
                | Self::Read { .. }
                | Self::WriteImage { .. }
                | Self::ReadImage { .. }
        )
    }

    pub fn for_driver(&self) -> driver::Command<'_> {
        use driver::Command::*;
        match *self {
            Self::Write {
                ref to,
                offset_bytes,
                from,
            } => Write {
                to: &to.mem,
                offset_bytes,
                from: from.0,
            },
            Self::Read {
                ref from,
                offset_bytes,
                to,
            } => Read {
                from: &from.mem,
                offset_bytes,
                to: to.0,
            },
            Self::Copy {
                ref from,
                ref bytes,
                ref to,
                to_offset_bytes,
            } => {
                let (from_offset_bytes, size_bytes) = (bytes.start, bytes.len());
                Copy {
                    from: &from.mem,
                    from_offset_bytes,
                    to: &to.mem,
                    to_offset_bytes,
                    size_bytes,
                }
            }
            Self::Fill {
                ref to,
                ref bytes,
                byte,
            } => Fill {
                to: &to.mem,
                offset_bytes: bytes.start,
                size_bytes: bytes.len(),
                byte,
            },
            Self::WriteImage {
                ref to,
                block,
                from,
            } => WriteImage {
                to: &to.mem,
                block,
                from: from.0,
            },
            Self::ReadImage {
                ref from,
                block,
                to,
            } => ReadImage {
                from: &from.mem,
                block,
                to: to.0,
            },
            Self::ToImage {
                ref from,
                offset_bytes,
                ref to,
                block,
            } => ToImage {
                from: &from.mem,
                offset_bytes,
                to: &to.mem,
                block,
            },
            Self::FromImage {
                ref from,
                block,
                ref to,
                offset_bytes,
            } => FromImage {
                from: &from.mem,
                block,
                to: &to.mem,
                offset_bytes,
            },
        }
    }
}

pub(super) enum Operation<'a> {
    Transfer(Transfer),
    /// A write of a copy of the bytes, which fit one arena.
    Staged {
        to: Arc<Memory>,
        offset_bytes: usize,
        bytes: Cow<'a, [u8]>,
    },
    Launch(&'a Bindings, &'a NdRange),
    SavedLaunch(Box<Saved>, NdRange),
    Marker,
    /// Like a marker, but it also holds up the program's own commands on an out-of-order queue.
    Barrier,
}

/// Host memory that it names must stay valid and otherwise untouched until it ends, and hold all of an image's region.
/// A kernel must be sound to run over its range with its arguments. Functions that take one are `unsafe` for that.
pub(super) struct Command<'a> {
    pub operation: Operation<'a>,
    pub role: Role,
    pub touches: Cow<'a, [Touch]>,
    /// To be kept until it ends. Drivers do that for memory objects themselves.
    pub samplers: Cow<'a, [Arc<SamplerObject>]>,
    pub after: Cow<'a, [Ticket]>,
    /// For whoever wants to know its outcome.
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

    /// What must have ended before it can be sent: the program's events, and reads of its arguments.
    pub fn gates(&self) -> impl Iterator<Item = &Ticket> {
        let saved = if let Operation::SavedLaunch(saved, _) = &self.operation {
            Some(saved)
        } else {
            None
        };
        let values = saved
            .into_iter()
            .flat_map(|saved| saved.awaited())
            .map(|fetch| &fetch.ticket);
        self.after
            .iter()
            .filter(|ticket| ticket.is_foreign())
            .chain(values)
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
