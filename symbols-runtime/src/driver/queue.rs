//! Command queues.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::handle::{self, Handle};
use super::{Context, Event, Kernel, Mem, call, create};
use crate::Result;

/// A grid, as the driver takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub dimensions: usize,
    /// Unused dimensions have size 1.
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
}

impl NdRange {
    pub fn linear(items: usize) -> Self {
        Self { dimensions: 1, global: [items, 1, 1], local: None, offset: [0; 3] }
    }
}

#[derive(Clone, Copy)]
pub enum Command<'a> {
    Write {
        to: &'a Mem,
        offset_bytes: usize,
        from: *const [u8],
    },
    Read {
        from: &'a Mem,
        offset_bytes: usize,
        to: *mut [u8],
    },
    Copy {
        from: &'a Mem,
        from_offset_bytes: usize,
        to: &'a Mem,
        to_offset_bytes: usize,
        size_bytes: usize,
    },
    Fill {
        to: &'a Mem,
        offset_bytes: usize,
        size_bytes: usize,
        byte: u8,
    },
    WriteImage {
        to: &'a Mem,
        region: [usize; 3],
        from: *const [u8],
    },
    ReadImage {
        from: &'a Mem,
        region: [usize; 3],
        to: *mut [u8],
    },
    Launch {
        kernel: &'a Kernel,
        range: &'a NdRange,
    },
    /// Ends when everything before it has.
    Marker,
    /// Holds up everything after it.
    Barrier,
}

/// How the caller learns that a command has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completion {
    Ignored,
    Event,
    /// The call returns only then. For transfers alone.
    Blocking,
}

pub struct Queue {
    pub(super) handle: Handle<handle::Queue>,
    pub is_out_of_order: bool,
}

impl Queue {
    pub fn new(context: &Context, is_timed: bool) -> Result<Self> {
        let properties = if is_timed { cl3::command_queue::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let handle = create!(clCreateCommandQueue(context.handle.raw(), context.device.raw(), properties))?;
        Ok(Self { handle, is_out_of_order: false })
    }

    /// Enqueues `command`, and returns its event if `completion` asks for one.
    ///
    /// # Safety
    ///
    /// Host memory that the command names must stay valid, and otherwise untouched, until the command ends, and hold
    /// all of an image's region. A kernel
    /// must be sound to run over the range with the arguments that it has, and those must be alive.
    pub unsafe fn enqueue(
        &self,
        command: Command<'_>,
        after: &[Event],
        completion: Completion,
    ) -> Result<Option<Event>> {
        let after: Vec<_> = after.iter().map(Event::raw).collect();
        let (count, list) = (after.len() as u32, if after.is_empty() { null() } else { after.as_ptr() });
        let (wants_event, blocks) = (completion == Completion::Event, u32::from(completion == Completion::Blocking));
        let mut event = null_mut();
        let (queue, out) = (self.handle.raw(), if wants_event { &raw mut event } else { null_mut() });
        match command {
            Command::Write { to, offset_bytes, from } => {
                call!(clEnqueueWriteBuffer(
                    queue,
                    to.raw(),
                    blocks,
                    offset_bytes,
                    from.len(),
                    from.cast(),
                    count,
                    list,
                    out
                ))
            }
            Command::Read { from, offset_bytes, to } => {
                call!(clEnqueueReadBuffer(
                    queue,
                    from.raw(),
                    blocks,
                    offset_bytes,
                    to.len(),
                    to.cast(),
                    count,
                    list,
                    out
                ))
            }
            Command::Copy { from, from_offset_bytes, to, to_offset_bytes, size_bytes } => {
                call!(clEnqueueCopyBuffer(
                    queue,
                    from.raw(),
                    to.raw(),
                    from_offset_bytes,
                    to_offset_bytes,
                    size_bytes,
                    count,
                    list,
                    out
                ))
            }
            Command::Fill { to, offset_bytes, size_bytes, byte } => {
                // Drivers store one pattern at a time, so use the widest that the range is aligned to.
                let pattern = [byte; 16];
                let (start, width) =
                    (pattern.as_ptr().cast(), 1 << (offset_bytes | size_bytes | pattern.len()).trailing_zeros());
                call!(clEnqueueFillBuffer(queue, to.raw(), start, width, offset_bytes, size_bytes, count, list, out))
            }
            Command::WriteImage { to, region, from } => {
                call!(clEnqueueWriteImage(
                    queue,
                    to.raw(),
                    blocks,
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    from.cast_mut().cast(),
                    count,
                    list,
                    out
                ))
            }
            Command::ReadImage { from, region, to } => {
                call!(clEnqueueReadImage(
                    queue,
                    from.raw(),
                    blocks,
                    [0; 3].as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    to.cast(),
                    count,
                    list,
                    out
                ))
            }
            Command::Launch { kernel, range } => {
                let offset = if range.offset == [0; 3] { null() } else { range.offset.as_ptr() };
                let local = range.local.as_ref().map_or(null(), |local| local.as_ptr());
                let (kernel, dimensions) = (kernel.0.raw(), range.dimensions as u32);
                call!(clEnqueueNDRangeKernel(
                    queue,
                    kernel,
                    dimensions,
                    offset,
                    range.global.as_ptr(),
                    local,
                    count,
                    list,
                    out
                ))
            }
            Command::Barrier => call!(clEnqueueBarrierWithWaitList(queue, count, list, out)),
            Command::Marker => call!(clEnqueueMarkerWithWaitList(queue, count, list, out)),
        }?;
        Ok(wants_event.then(|| Event(Arc::new(Handle::adopt(event)))))
    }

    /// Holds up later commands until all earlier ones have ended.
    pub fn barrier(&self) -> Result<()> {
        // SAFETY: it names no memory.
        unsafe { self.enqueue(Command::Barrier, &[], Completion::Ignored) }.map(drop)
    }

    pub fn flush(&self) -> Result<()> {
        call!(clFlush(self.handle.raw()))
    }

    pub fn finish(&self) -> Result<()> {
        call!(clFinish(self.handle.raw()))
    }
}
