//! The operations that move or set bytes, with the memory objects that they keep alive.

use std::ops::Range;
use std::sync::Arc;

use super::memory::Memory;
use crate::driver::{self, Block};

/// Host memory that the driver may use until a command ends.
#[derive(Clone, Copy)]
pub struct Host(pub *mut [u8]);

// SAFETY: it is only an address. Whoever makes a command of it vouches for the memory, whichever thread sends that.
unsafe impl Send for Host {}

impl Host {
    /// The memory of a command that only reads it.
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
            } => Copy {
                from: &from.mem,
                from_offset_bytes: bytes.start,
                to: &to.mem,
                to_offset_bytes,
                size_bytes: bytes.len(),
            },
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
