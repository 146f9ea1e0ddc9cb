//! A symbol with a device buffer of its own, and no copy on the host.

use std::ops::Range;
use std::sync::Arc;

use super::initial::Initial;
use crate::heap::Allocation;
use crate::queue::{Encoder, Loan, Memory};
use crate::{Error, ErrorKind, Result};

/// Where a symbol's new bytes come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A write from the host is never cancelled.
    Host,
    /// A copy on the device is cancelled if the work before it fails.
    Device,
}

pub struct Direct {
    /// `None` while it has its initial value and has not been needed. It may be larger than the symbol.
    allocation: Option<Arc<Allocation>>,
    pub size_bytes: usize,
    /// Of a ragged table.
    pub rows: usize,
    initial: Initial,
    was_set: bool,
    /// Whether its buffer was made for the last write, and has had no other use.
    is_fresh: bool,
}

impl Direct {
    pub fn new(size_bytes: usize, initial: Initial) -> Self {
        Self {
            allocation: None,
            size_bytes,
            rows: 0,
            initial,
            was_set: false,
            is_fresh: false,
        }
    }

    /// Whether it is an array that has never been given a length.
    pub fn is_unset(&self) -> bool {
        self.size_bytes == 0 && !self.was_set
    }

    /// For a use that needs the elements of such an array.
    pub fn unset_error() -> Error {
        Error::new(
            ErrorKind::Unbound,
            "it has no elements yet; set it with `memcpy_to_symbol` or `resize_symbol` first",
        )
    }

    /// Its memory, which is allocated and given its initial value on first use.
    #[inline]
    pub fn allocation(&mut self, encoder: &mut Encoder) -> Result<&Arc<Allocation>> {
        self.is_fresh = false;
        let allocation = match self.allocation.take() {
            Some(allocation) => allocation,
            None => self.initialized(
                encoder,
                Allocation::allocate(encoder.context, self.size_bytes)?,
            )?,
        };
        Ok(self.allocation.insert(allocation))
    }

    /// Takes the place of `old`, if pointers may lead there.
    pub fn succeed(&mut self, encoder: &mut Encoder, old: &Self) -> Result<()> {
        if let Some(allocation) = old
            .allocation
            .clone()
            .filter(|it| it.address().is_some() && old.size_bytes == self.size_bytes)
        {
            self.allocation = Some(self.initialized(encoder, allocation)?);
        }
        Ok(())
    }

    fn initialized(
        &self,
        encoder: &mut Encoder,
        allocation: Arc<Allocation>,
    ) -> Result<Arc<Allocation>> {
        let (pattern, (memory, Range { start, end })) = (
            self.initial.pattern(),
            allocation.locate(0..self.size_bytes),
        );
        if pattern.as_ref().iter().all(|&byte| byte == 0) {
            return encoder
                .internal()
                .fill(&memory, start..end, 0)
                .map(|()| allocation);
        }
        let done_bytes = pattern.as_ref().len();
        encoder.internal().write_owned(&memory, start, pattern)?;
        match self.initial {
            Initial::Leading(_) => encoder
                .internal()
                .fill(&memory, start + done_bytes..end, 0)?,
            _ => encoder.internal().spread(&memory, start..end, done_bytes)?,
        }
        Ok(allocation)
    }

    /// What memory holds for a pointer to its first byte, if that has been taken.
    pub fn address(&self) -> Option<u64> {
        self.allocation.as_ref()?.address()
    }

    /// Whether it is all zeros, and has not been allocated.
    #[cfg(feature = "snapshots")]
    pub fn is_blank(&self) -> bool {
        self.allocation.is_none()
            && self
                .initial
                .pattern()
                .as_ref()
                .iter()
                .all(|&byte| byte == 0)
    }

    /// Its memory, if it has some and is of this size.
    #[cfg(feature = "snapshots")]
    pub fn reusable(&self, size_bytes: usize) -> Option<Arc<Allocation>> {
        self.allocation
            .clone()
            .filter(|_| self.size_bytes == size_bytes)
    }

    /// Takes a value that has been put in `allocation`, or zeros if there is none.
    #[cfg(feature = "snapshots")]
    pub fn install(&mut self, allocation: Option<Arc<Allocation>>, size_bytes: usize, rows: usize) {
        *self = Self {
            allocation,
            rows,
            was_set: true,
            ..Self::new(size_bytes, Initial::Zero)
        };
    }

    /// Gives the symbol a new size, and lets `write` set all its bytes, from the offset that it is given. If that is
    /// refused, the symbol keeps its size.
    pub fn replace<T>(
        &mut self,
        encoder: &mut Encoder,
        origin: Origin,
        size_bytes: usize,
        write: impl FnOnce(&mut Encoder, &Arc<Memory>, usize) -> Result<T>,
    ) -> Result<T> {
        // A write that is cancelled should leave the elements that there were, and zeros for new ones.
        let kept_bytes = (origin == Origin::Device).then(|| size_bytes.min(self.size_bytes));
        let old = if kept_bytes > Some(0) {
            Some(self.allocation(encoder)?.clone())
        } else {
            self.allocation.clone()
        };
        let allocation = match old {
            Some(old) if (old.size_bytes / 4..=old.size_bytes).contains(&size_bytes) => old,
            _ => {
                let new = Memory::allocate(encoder.context, size_bytes)?;
                if let Some((from, bytes)) = old
                    .zip(kept_bytes)
                    .map(|(old, kept_bytes)| old.locate(0..kept_bytes))
                {
                    encoder.internal().copy(&from, bytes, &new, 0)?;
                }
                Allocation::new(new)
            }
        };
        let (memory, Range { start, end }) = allocation.locate(0..size_bytes);
        if let Some(kept_bytes) = kept_bytes {
            encoder
                .internal()
                .fill(&memory, start + kept_bytes..end, 0)?;
        }
        if size_bytes != self.size_bytes {
            encoder.transfer_immediately();
        }
        let written = write(encoder, &memory, start)?;
        self.is_fresh = self.allocation.is_none() && size_bytes == self.size_bytes;
        (self.allocation, self.size_bytes, self.was_set) = (Some(allocation), size_bytes, true);
        Ok(written)
    }

    /// Goes back to the initial value, if the last write took its place and has since failed.
    pub fn undo_first_write(&mut self) {
        self.allocation
            .take_if(|_| std::mem::take(&mut self.is_fresh));
    }

    /// Lets `write` set `bytes`. Setting them all skips the initial value, unless the write can be cancelled.
    pub fn update<T>(
        &mut self,
        encoder: &mut Encoder,
        origin: Origin,
        bytes: Range<usize>,
        write: impl FnOnce(&mut Encoder, &Arc<Memory>, usize) -> Result<T>,
    ) -> Result<T> {
        if bytes.len() == self.size_bytes {
            return self.replace(encoder, origin, bytes.len(), write);
        }
        let (memory, place) = self.allocation(encoder)?.locate(bytes);
        write(encoder, &memory, place.start)
    }

    /// A table takes two writes, so it goes to a new buffer: a failure between them must not mix two tables.
    pub fn set_rows<'a>(
        &mut self,
        encoder: &mut Encoder,
        rows: usize,
        header: &[u8],
        elements: &'a [u8],
    ) -> Result<Loan<'a>> {
        let memory = Memory::allocate(encoder.context, header.len() + elements.len())?;
        encoder.transfer_immediately();
        encoder.internal().write_staged(&memory, 0, header)?;
        let transfer = encoder.internal().write(&memory, header.len(), elements)?;
        (self.size_bytes, self.rows, self.allocation) =
            (memory.size_bytes, rows, Some(Allocation::new(memory)));
        Ok(transfer)
    }
}
