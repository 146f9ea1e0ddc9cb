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
    /// `None` while the symbol has its initial value and has not been needed. The allocation may be larger than the symbol.
    allocation: Option<Arc<Allocation>>,
    pub size_bytes: usize,
    /// The number of rows, for a ragged table.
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

    /// The error for a use that needs the elements of such an array.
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
            None => {
                let new = Allocation::allocate(encoder.context, self.size_bytes)?;
                self.write_initial(encoder, &new)?;
                new
            }
        };
        Ok(self.allocation.insert(allocation))
    }

    /// Takes over the memory of `old`, if pointers may lead there, and gives that the initial value.
    pub fn take_over(&mut self, encoder: &mut Encoder, old: &Self) -> Result<()> {
        if let Some(allocation) = &old.allocation
            && allocation.address().is_some()
            && old.size_bytes == self.size_bytes
        {
            self.write_initial(encoder, allocation)?;
            self.allocation = Some(allocation.clone());
        }
        Ok(())
    }

    fn write_initial(&self, encoder: &mut Encoder, allocation: &Allocation) -> Result<()> {
        let pattern = self.initial.pattern();
        let (memory, bytes) = allocation.locate(0..self.size_bytes);
        let mut writer = encoder.internal();
        if pattern.is_zero() {
            return writer.fill(&memory, bytes, 0);
        }
        let done_bytes = pattern.as_ref().len();
        writer.write_owned(&memory, bytes.start, pattern)?;
        match self.initial {
            Initial::Leading(_) => writer.fill(&memory, bytes.start + done_bytes..bytes.end, 0),
            _ => writer.spread(&memory, bytes, done_bytes),
        }
    }

    /// What memory holds for a pointer to its first byte, if that has been taken.
    pub fn address(&self) -> Option<u64> {
        self.allocation.as_ref()?.address()
    }

    /// Whether it is all zeros, and has not been allocated.
    #[cfg(feature = "snapshots")]
    pub fn is_blank(&self) -> bool {
        self.allocation.is_none() && self.initial.pattern().is_zero()
    }

    /// Its memory, if it has some and is of this size.
    #[cfg(feature = "snapshots")]
    pub fn reusable(&self, size_bytes: usize) -> Option<Arc<Allocation>> {
        if self.size_bytes == size_bytes {
            self.allocation.clone()
        } else {
            None
        }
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
        // A copy that is cancelled should leave the elements that there were, and zeros for new ones.
        let kept_bytes = match origin {
            Origin::Host => 0,
            Origin::Device => size_bytes.min(self.size_bytes),
        };
        let allocation = self.allocation_for(encoder, size_bytes, kept_bytes)?;
        let (memory, Range { start, end }) = allocation.locate(0..size_bytes);
        if origin == Origin::Device {
            encoder
                .internal()
                .fill(&memory, start + kept_bytes..end, 0)?;
        }
        if size_bytes != self.size_bytes {
            encoder.transfer_immediately();
        }
        let written = write(encoder, &memory, start)?;
        self.is_fresh = self.allocation.is_none() && size_bytes == self.size_bytes;
        self.allocation = Some(allocation);
        self.size_bytes = size_bytes;
        self.was_set = true;
        Ok(written)
    }

    /// Memory for a value of `size_bytes`, which starts with the first `kept_bytes` of the current one. That is the current
    /// memory, unless it is too small or more than four times too large.
    fn allocation_for(
        &mut self,
        encoder: &mut Encoder,
        size_bytes: usize,
        kept_bytes: usize,
    ) -> Result<Arc<Allocation>> {
        if kept_bytes > 0 {
            self.allocation(encoder)?;
        }
        if let Some(old) = &self.allocation
            && (old.size_bytes / 4..=old.size_bytes).contains(&size_bytes)
        {
            return Ok(old.clone());
        }
        let new = Memory::allocate(encoder.context, size_bytes)?;
        if let Some(old) = &self.allocation {
            let (from, bytes) = old.locate(0..kept_bytes);
            encoder.internal().copy(&from, bytes, &new, 0)?;
        }
        Ok(Allocation::new(new))
    }

    /// Goes back to the initial value, if the last write took its place and has since failed.
    pub fn undo_first_write(&mut self) {
        if std::mem::take(&mut self.is_fresh) {
            self.allocation = None;
        }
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
        self.size_bytes = memory.size_bytes;
        self.rows = rows;
        self.allocation = Some(Allocation::new(memory));
        Ok(transfer)
    }
}
