//! The commands of a [`Lane`], safe wherever they can be.

use std::iter::{empty, once};
use std::ops::Range;

use super::lane::{Borrowed, Lane, Touch};
use super::staging::ARENA_BYTES;
use crate::driver::{Command, Completion, Event, Kernel, NdRange};
use crate::memory::Memory;
use crate::{Error, ErrorKind, Result};

fn given(event: Option<Event>) -> Result<Event> {
    event.ok_or_else(|| Error::new(ErrorKind::Driver, "the driver gave no event"))
}

impl Lane {
    /// Writes a copy of `bytes`, without blocking.
    pub fn write_staged(&mut self, to: &Memory, offset_bytes: usize, bytes: &[u8]) -> Result<()> {
        for (index, chunk) in bytes.chunks(ARENA_BYTES).enumerate() {
            let command = |from| Command::Write { to: &to.mem, offset_bytes: offset_bytes + index * ARENA_BYTES, from };
            // SAFETY: the command's only host memory is the staged copy.
            unsafe { self.submit(chunk, command, once((to, true)), &[], Completion::Ignored) }?;
        }
        Ok(())
    }

    /// Stages a small write. A large one goes straight from `bytes`.
    pub fn write<'a>(&mut self, to: &Memory, offset_bytes: usize, bytes: &'a [u8]) -> Result<Borrowed<'a>> {
        if bytes.len() <= ARENA_BYTES {
            return self.write_staged(to, offset_bytes, bytes).map(|()| Borrowed::default());
        }
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe { self.transfer(Command::Write { to: &to.mem, offset_bytes, from: bytes }, (to, true)) }
    }

    pub fn read<'a>(&mut self, from: &Memory, offset_bytes: usize, out: &'a mut [u8]) -> Result<Borrowed<'a>> {
        if out.is_empty() {
            return Ok(Borrowed::default());
        }
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe { self.transfer(Command::Read { from: &from.mem, offset_bytes, to: out }, (from, false)) }
    }

    /// # Safety
    ///
    /// `pixels` must hold all of `region`.
    pub unsafe fn write_image<'a>(
        &mut self,
        to: &Memory,
        region: [usize; 3],
        pixels: &'a [u8],
    ) -> Result<Borrowed<'a>> {
        // SAFETY: the caller's promise, and the bytes are borrowed for as long as the result.
        unsafe { self.transfer(Command::WriteImage { to: &to.mem, region, from: pixels }, (to, true)) }
    }

    /// # Safety
    ///
    /// `out` must hold all of `region`.
    pub unsafe fn read_image<'a>(
        &mut self,
        from: &Memory,
        region: [usize; 3],
        out: &'a mut [u8],
    ) -> Result<Borrowed<'a>> {
        // SAFETY: the caller's promise, and the bytes are borrowed for as long as the result.
        unsafe { self.transfer(Command::ReadImage { from: &from.mem, region, to: out }, (from, false)) }
    }

    pub fn fill(&mut self, to: &Memory, bytes: Range<usize>, byte: u8) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let command = Command::Fill { to: &to.mem, offset_bytes: bytes.start, size_bytes: bytes.len(), byte };
        // SAFETY: it names no host memory.
        unsafe { self.submit(&[], |_| command, once((to, true)), &[], Completion::Ignored) }.map(drop)
    }

    /// The ranges may overlap.
    pub fn copy(&mut self, from: &Memory, bytes: Range<usize>, to: &Memory, to_offset_bytes: usize) -> Result<()> {
        let size_bytes = bytes.len();
        if size_bytes == 0 {
            return Ok(());
        }
        if from.mem.raw() == to.mem.raw() && bytes.start.abs_diff(to_offset_bytes) < size_bytes {
            let between = Memory::allocate(&self.context, size_bytes)?;
            self.copy(from, bytes, &between, 0)?;
            return self.copy(&between, 0..size_bytes, to, to_offset_bytes);
        }
        let command =
            Command::Copy { from: &from.mem, from_offset_bytes: bytes.start, to: &to.mem, to_offset_bytes, size_bytes };
        // SAFETY: it names no host memory.
        unsafe { self.submit(&[], |_| command, [(from, false), (to, true)].into_iter(), &[], Completion::Ignored) }
            .map(drop)
    }

    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline]
    pub unsafe fn launch<'t>(
        &mut self,
        kernel: &Kernel,
        range: &NdRange,
        touches: impl Iterator<Item = Touch<'t>> + Clone,
        after: &[Event],
    ) -> Result<Option<Event>> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(&[], |_| Command::Launch { kernel, range }, touches, after, Completion::Ignored) }
    }

    /// Enqueues a command that does nothing, but counts as touching `touches`. It ends when all earlier work and
    /// `after` have, and later work waits for it.
    pub fn barrier<'t>(&mut self, touches: impl Iterator<Item = Touch<'t>> + Clone, after: &[Event]) -> Result<Event> {
        // SAFETY: it names no host memory.
        given(unsafe { self.submit(&[], |_| Command::Barrier, touches, after, Completion::Event) }?)
    }

    /// Ends when all work so far has.
    pub fn marker(&mut self) -> Result<Event> {
        // NVIDIA's driver times markers, but not barriers.
        // SAFETY: it names no host memory.
        let event = given(unsafe { self.submit(&[], |_| Command::Marker, empty(), &[], Completion::Event) }?)?;
        if self.is_tracked() { Ok(event) } else { self.flush_to(&event).map(|()| event) }
    }
}
