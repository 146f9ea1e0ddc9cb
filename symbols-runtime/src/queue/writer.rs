//! The commands that set bytes of device memory: writes from the host, fills and copies.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::command::{Command, Operation, Role};
use super::loan::Loan;
use super::memory::{Access, ImageObject, Memory};
use super::staging::ARENA_BYTES;
use super::submitter::{Lending, Submitter};
use super::ticket::Ticket;
use super::transfer::{Host, Transfer};
use crate::Result;
use crate::driver::Block;

/// [`Writer::repeat`] sends about this much from the host, and copies it on the device from there on.
const REPEATED_ON_HOST_BYTES: usize = 16 << 10;

/// Makes writes that all have one role.
pub struct Writer<'w, 'a> {
    pub(super) submitter: &'w mut Submitter<'a>,
    pub(super) role: Role,
}

impl Writer<'_, '_> {
    /// Writes a copy of `bytes` if they are few. Otherwise the transfer borrows them.
    pub fn write<'b>(
        &mut self,
        to: &Arc<Memory>,
        offset_bytes: usize,
        bytes: &'b [u8],
    ) -> Result<Loan<'b>> {
        if bytes.len() <= ARENA_BYTES {
            self.write_staged(to, offset_bytes, bytes)?;
            return Ok(Loan::default());
        }
        if self.submitter.lending == Lending::Deferred {
            let ticket = self.write_owned(to, offset_bytes, bytes.to_vec())?;
            self.submitter.deferred_writes.push(ticket);
            return Ok(Loan::default());
        }
        let touch = to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite);
        let transfer = Transfer::Write {
            to: to.clone(),
            offset_bytes,
            from: Host::of(bytes),
        };
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe { self.submitter.lend(self.role, transfer, touch) }
    }

    /// Writes a copy of `bytes`.
    pub fn write_staged(
        &mut self,
        to: &Arc<Memory>,
        offset_bytes: usize,
        bytes: &[u8],
    ) -> Result<()> {
        if bytes.len() > ARENA_BYTES {
            return self.write_owned(to, offset_bytes, bytes.to_vec()).map(drop);
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let touches = [to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite)];
        let operation = Operation::Staged {
            to: to.clone(),
            offset_bytes,
            bytes: Cow::Borrowed(bytes),
        };
        let command = Command::new(operation, self.role, &touches);
        // SAFETY: the command's only host memory is a copy that is made for it.
        unsafe { self.submitter.submit(command) }
    }

    /// Writes the bytes of `owner`, which must not be empty, and keeps the owner until the write has ended.
    pub fn write_owned(
        &mut self,
        to: &Arc<Memory>,
        offset_bytes: usize,
        owner: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Ticket> {
        let owner = Arc::new(owner);
        let bytes = (*owner).as_ref();
        let ticket = Ticket::default();
        ticket.keep(owner.clone());
        let touches = [to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite)];
        let operation = Operation::Transfer(Transfer::Write {
            to: to.clone(),
            offset_bytes,
            from: Host::of(bytes),
        });
        let command = Command::new(operation, self.role, &touches).with_ticket(&ticket);
        // SAFETY: the ticket keeps the owner where it is, and nothing can change it.
        unsafe { self.submitter.submit(command) }?;
        // The throttle frees what earlier such writes have kept.
        self.submitter.needs_throttle = true;
        Ok(ticket)
    }

    /// Writes a block of an image. `pixels` must be as large as the block.
    pub fn write_image<'b>(
        &mut self,
        to: &ImageObject,
        block: Block,
        pixels: &'b [u8],
    ) -> Result<Loan<'b>> {
        assert_eq!(pixels.len(), to.size_bytes(block));
        let transfer = Transfer::WriteImage {
            to: to.memory.clone(),
            block,
            from: Host::of(pixels),
        };
        // SAFETY: the bytes hold all of the block, and are borrowed for as long as the result.
        unsafe { self.submitter.lend(self.role, transfer, to.writing(block)) }
    }

    pub fn fill(&mut self, to: &Arc<Memory>, bytes: Range<usize>, byte: u8) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let touches = [to.touch(bytes.clone(), Access::Overwrite)];
        let to = to.clone();
        self.submitter
            .submit_on_device(self.role, Transfer::Fill { to, bytes, byte }, &touches)
    }

    /// Sets `bytes` to copies of `pattern`, of which they hold a whole number.
    pub fn repeat(&mut self, to: &Arc<Memory>, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return self.fill(to, bytes, pattern[0]);
        }
        let first_bytes = bytes.len().min(REPEATED_ON_HOST_BYTES);
        let first = pattern.repeat(first_bytes.div_ceil(pattern.len()));
        self.write_staged(to, bytes.start, &first)?;
        self.spread(to, bytes, first.len())
    }

    /// Repeats the first `done_bytes` of `bytes` over the rest. Each copy doubles what is done.
    pub fn spread(
        &mut self,
        to: &Arc<Memory>,
        bytes: Range<usize>,
        mut done_bytes: usize,
    ) -> Result<()> {
        while done_bytes < bytes.len() {
            let more_bytes = done_bytes.min(bytes.len() - done_bytes);
            let source = bytes.start..bytes.start + more_bytes;
            self.copy(to, source, to, bytes.start + done_bytes)?;
            done_bytes *= 2;
        }
        Ok(())
    }

    /// Copies on the device. The two ranges may overlap.
    pub fn copy(
        &mut self,
        from: &Arc<Memory>,
        bytes: Range<usize>,
        to: &Arc<Memory>,
        to_offset_bytes: usize,
    ) -> Result<()> {
        let size_bytes = bytes.len();
        if size_bytes == 0 {
            return Ok(());
        }
        if from.mem.raw() == to.mem.raw() && bytes.start.abs_diff(to_offset_bytes) < size_bytes {
            // OpenCL refuses a copy whose ranges overlap.
            let between = Memory::allocate(&self.submitter.scheduler.context, size_bytes)?;
            self.copy(from, bytes, &between, 0)?;
            return self.copy(&between, 0..size_bytes, to, to_offset_bytes);
        }
        let written = to_offset_bytes..to_offset_bytes + size_bytes;
        let touches = [
            from.touch(bytes.clone(), Access::Read),
            to.touch(written, Access::Overwrite),
        ];
        let transfer = Transfer::Copy {
            from: from.clone(),
            bytes,
            to: to.clone(),
            to_offset_bytes,
        };
        self.submitter
            .submit_on_device(self.role, transfer, &touches)
    }
}
