//! One in-order queue, with safe commands.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::staging::{ARENA_BYTES, Staging};
use crate::driver::{Command, Completion, Context, Event, Kernel, NdRange, Queue};
use crate::memory::Memory;
use crate::{Result, Sampler};

pub struct Lane {
    pub context: Arc<Context>,
    queue: Queue,
    staging: Staging,
}

/// A command that is still using borrowed host memory. Waiting is left to the caller so that it can first unlock the
/// runtime. Dropping it waits too, and it is never leaked.
#[must_use]
#[derive(Default)]
pub struct Borrowed<'a>(Option<Event>, PhantomData<&'a mut [u8]>);

impl Borrowed<'_> {
    pub fn wait(mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), |event| event.wait())
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(|event| event.wait()) {
            log::warn!("an abandoned transfer failed: {error}");
        }
    }
}

impl Lane {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        Ok(Self { context: context.clone(), queue: Queue::new(context)?, staging: Staging::default() })
    }

    /// # Safety
    ///
    /// As for [`Queue::enqueue`].
    unsafe fn submit(&mut self, command: Command<'_>, completion: Completion) -> Result<Option<Event>> {
        self.staging.admit(&self.queue, &[])?;
        // SAFETY: the caller's promise.
        unsafe { self.queue.enqueue(command, &[], completion) }
    }

    /// Writes a copy of `bytes`, without blocking.
    pub fn write_staged(&mut self, to: &Memory, offset_bytes: usize, bytes: &[u8]) -> Result<()> {
        for (index, chunk) in bytes.chunks(ARENA_BYTES).enumerate() {
            let from = self.staging.admit(&self.queue, chunk)?;
            let command = Command::Write { to: &to.mem, offset_bytes: offset_bytes + index * ARENA_BYTES, from };
            // SAFETY: the staging area keeps the bytes until a later marker completes, or the queue is finished.
            unsafe { self.queue.enqueue(command, &[], Completion::Ignored) }?;
        }
        Ok(())
    }

    /// Stages a small write. A large one goes straight from `bytes`.
    pub fn write<'a>(&mut self, to: &Memory, offset_bytes: usize, bytes: &'a [u8]) -> Result<Borrowed<'a>> {
        if bytes.len() <= ARENA_BYTES {
            return self.write_staged(to, offset_bytes, bytes).map(|()| Borrowed::default());
        }
        // SAFETY: the result borrows the bytes until the command has ended.
        let event =
            unsafe { self.submit(Command::Write { to: &to.mem, offset_bytes, from: bytes }, Completion::Blocking) }?;
        Ok(Borrowed(event, PhantomData))
    }

    pub fn read<'a>(&mut self, from: &Memory, offset_bytes: usize, out: &'a mut [u8]) -> Result<Borrowed<'a>> {
        if out.is_empty() {
            return Ok(Borrowed::default());
        }
        // SAFETY: the result borrows the bytes until the command has ended.
        let event =
            unsafe { self.submit(Command::Read { from: &from.mem, offset_bytes, to: out }, Completion::Blocking) }?;
        Ok(Borrowed(event, PhantomData))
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
        // SAFETY: the caller's promise, and the result borrows the bytes until the command has ended.
        Ok(Borrowed(
            unsafe { self.submit(Command::WriteImage { to: &to.mem, region, from: pixels }, Completion::Blocking) }?,
            PhantomData,
        ))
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
        // SAFETY: the caller's promise, and the result borrows the bytes until the command has ended.
        Ok(Borrowed(
            unsafe { self.submit(Command::ReadImage { from: &from.mem, region, to: out }, Completion::Blocking) }?,
            PhantomData,
        ))
    }

    /// Keeps a sampler until the next launch has ended. Drivers do that for memory objects themselves.
    pub fn keep(&mut self, sampler: &Sampler) {
        self.staging.keep(sampler);
    }

    pub fn fill(&mut self, to: &Memory, bytes: Range<usize>, byte: u8) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let command = Command::Fill { to: &to.mem, offset_bytes: bytes.start, size_bytes: bytes.len(), byte };
        // SAFETY: it names no host memory.
        unsafe { self.submit(command, Completion::Ignored) }.map(drop)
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
        unsafe { self.submit(command, Completion::Ignored) }.map(drop)
    }

    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    pub unsafe fn launch(&mut self, kernel: &Kernel, range: &NdRange) -> Result<()> {
        // SAFETY: the caller's promise.
        let launched = unsafe { self.submit(Command::Launch { kernel, range }, Completion::Ignored) };
        self.staging.launched();
        launched.map(drop)
    }

    /// Ends when all work so far has.
    pub fn marker(&mut self) -> Result<Borrowed<'static>> {
        // SAFETY: it names no host memory.
        Ok(Borrowed(unsafe { self.submit(Command::Marker, Completion::Event) }?, PhantomData))
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        if let Err(error) = self.queue.finish() {
            log::warn!("work may still be running, so its staged bytes are leaked: {error}");
            std::mem::forget(std::mem::take(&mut self.staging));
        }
    }
}
