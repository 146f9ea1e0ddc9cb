//! A symbol with a device buffer of its own, and no copy on the host.

use std::ops::Range;
use std::sync::Arc;

use super::initial::Initial;
use crate::Result;
use crate::queue::{Lane, Loan, Memory, Role};

pub struct Direct {
    /// `None` while it has its initial value and has not been needed. It may be larger than the symbol.
    memory: Option<Arc<Memory>>,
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
        Self { memory: None, size_bytes, rows: 0, initial, was_set: false, is_fresh: false }
    }

    /// Whether it is an array that has never been given a length.
    pub fn is_unset(&self) -> bool {
        self.size_bytes == 0 && !self.was_set
    }

    /// The buffer, which is allocated and given its initial value on first use.
    #[inline]
    pub fn memory(&mut self, lane: &mut Lane) -> Result<&Arc<Memory>> {
        self.is_fresh = false;
        let memory = match self.memory.take() {
            Some(memory) => memory,
            None => self.initialized(lane)?,
        };
        Ok(self.memory.insert(memory))
    }

    fn initialized(&self, lane: &mut Lane) -> Result<Arc<Memory>> {
        let (pattern, memory) = (self.initial.pattern(), Memory::allocate(lane.context, self.size_bytes)?);
        if pattern.as_ref().iter().all(|&byte| byte == 0) {
            return lane.fill(Role::Upkeep, &memory, 0..self.size_bytes, 0).map(|()| memory);
        }
        let mut done_bytes = pattern.as_ref().len();
        lane.write_owned(Role::Upkeep, &memory, 0, pattern)?;
        if matches!(self.initial, Initial::Leading(_)) {
            return lane.fill(Role::Upkeep, &memory, done_bytes..self.size_bytes, 0).map(|()| memory);
        }
        while done_bytes < self.size_bytes {
            lane.copy(Role::Upkeep, &memory, 0..done_bytes.min(self.size_bytes - done_bytes), &memory, done_bytes)?;
            done_bytes *= 2;
        }
        Ok(memory)
    }

    /// Gives the symbol a new size, and lets `write` set all its bytes. If that is refused, the symbol keeps its size.
    pub fn replace<T>(
        &mut self,
        lane: &mut Lane,
        role: Role,
        size_bytes: usize,
        write: impl FnOnce(&mut Lane, &Arc<Memory>) -> Result<T>,
    ) -> Result<T> {
        // A write that is cancelled should leave the elements that there were, and zeros for new ones.
        let kept_bytes = (role != Role::Upkeep).then(|| size_bytes.min(self.size_bytes));
        let old = if kept_bytes > Some(0) { Some(self.memory(lane)?.clone()) } else { self.memory.clone() };
        let memory = match old {
            Some(old) if (old.size_bytes / 4..=old.size_bytes).contains(&size_bytes) => old,
            _ => {
                let new = Memory::allocate(lane.context, size_bytes)?;
                if let Some((old, kept_bytes)) = old.zip(kept_bytes) {
                    lane.copy(Role::Upkeep, &old, 0..kept_bytes, &new, 0)?;
                }
                new
            }
        };
        if let Some(kept_bytes) = kept_bytes {
            lane.fill(Role::Upkeep, &memory, kept_bytes..size_bytes, 0)?;
        }
        if size_bytes != self.size_bytes {
            lane.transfer_immediately();
        }
        let written = write(lane, &memory)?;
        self.is_fresh = self.memory.is_none() && size_bytes == self.size_bytes;
        (self.memory, self.size_bytes, self.was_set) = (Some(memory), size_bytes, true);
        Ok(written)
    }

    /// Goes back to the initial value, if the last write took its place and has since failed.
    pub fn undo_first_write(&mut self) {
        self.memory.take_if(|_| std::mem::take(&mut self.is_fresh));
    }

    /// Lets `write` set `bytes`. Setting them all skips the initial value, unless the write can be cancelled.
    pub fn update<T>(
        &mut self,
        lane: &mut Lane,
        role: Role,
        bytes: &Range<usize>,
        write: impl FnOnce(&mut Lane, &Arc<Memory>) -> Result<T>,
    ) -> Result<T> {
        if bytes.len() == self.size_bytes {
            return self.replace(lane, role, bytes.len(), write);
        }
        let memory = self.memory(lane)?;
        write(lane, memory)
    }

    /// A table takes two writes, so it goes to a new buffer: a failure between them must not mix two tables.
    pub fn set_rows<'a>(
        &mut self,
        lane: &mut Lane,
        rows: usize,
        header: &[u8],
        elements: &'a [u8],
    ) -> Result<Loan<'a>> {
        let memory = Memory::allocate(lane.context, header.len() + elements.len())?;
        lane.transfer_immediately();
        lane.write_staged(Role::Upkeep, &memory, 0, header)?;
        let transfer = lane.write(Role::Upkeep, &memory, header.len(), elements)?;
        (self.size_bytes, self.rows, self.memory) = (memory.size_bytes, rows, Some(memory));
        Ok(transfer)
    }
}
