//! Command queues.

use std::ptr::{null, null_mut};
use std::sync::Arc;

use cl3::types::cl_event;

use super::call::{call, create};
use super::context::{Context, Mem};
use super::event::Event;
use super::handle::{self, Handle};
use super::profile::Profile;
use super::program::Kernel;
use super::progress::Progress;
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
        Self {
            dimensions: 1,
            global: [items, 1, 1],
            local: None,
            offset: [0; 3],
        }
    }
}

/// Some of an image's pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub origin: [usize; 3],
    pub size: [usize; 3],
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
        block: Block,
        from: *const [u8],
    },
    ReadImage {
        from: &'a Mem,
        block: Block,
        to: *mut [u8],
    },
    ToImage {
        from: &'a Mem,
        offset_bytes: usize,
        to: &'a Mem,
        block: Block,
    },
    FromImage {
        from: &'a Mem,
        block: Block,
        to: &'a Mem,
        offset_bytes: usize,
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

pub struct Queue {
    pub(super) handle: Handle<handle::Queue>,
    pub is_out_of_order: bool,
    profile: Profile,
    progress: Option<Arc<Progress>>,
}

impl Queue {
    pub fn new(context: &Context, is_timed: bool) -> Result<Self> {
        let properties = if is_timed {
            cl3::command_queue::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        // SAFETY: the context and its device are alive, and the call makes a queue.
        let handle = unsafe {
            create!(clCreateCommandQueue(
                context.handle.raw(),
                context.device.raw(),
                properties
            ))
        }?;
        Ok(Self::of(handle, false, context.device.profile))
    }

    pub(super) fn of(
        handle: Handle<handle::Queue>,
        is_out_of_order: bool,
        profile: Profile,
    ) -> Self {
        let progress = profile.queries_wait.then(Arc::default);
        Self {
            handle,
            is_out_of_order,
            profile,
            progress,
        }
    }

    /// Whether a command starts only once all before it have ended, even if some of those were cancelled.
    #[inline]
    pub fn always_keeps_order(&self) -> bool {
        self.profile.keeps_order_after_failure && !self.is_out_of_order
    }

    /// Enqueues `command`, to start once `after` have ended.
    ///
    /// # Safety
    ///
    /// Host memory that the command names must hold all of an image's region, and stay valid and otherwise untouched
    /// until the command ends. A kernel must be sound to run over the range with the arguments that it has, and those
    /// must be alive.
    #[inline]
    pub unsafe fn enqueue(&self, command: Command<'_>, after: &[Event]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(command, after, false, null_mut()) }
    }

    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue).
    pub unsafe fn enqueue_with_event(
        &self,
        command: Command<'_>,
        after: &[Event],
    ) -> Result<Event> {
        let mut raw = null_mut();
        // SAFETY: the caller's promise.
        unsafe { self.submit(command, after, false, &raw mut raw) }?;
        // SAFETY: an enqueue that succeeds gives a new event.
        let handle = unsafe { Handle::adopt(raw) };
        Ok(Event {
            handle,
            profile: self.profile,
            milestone: self.progress.as_ref().map(Progress::next),
        })
    }

    /// Returns once the transfer has ended.
    ///
    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue).
    pub unsafe fn transfer(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(command, &[], true, null_mut()) }
    }

    /// An event that ends when `after` have, or if there are none, when all commands so far have.
    pub fn marker(&self, after: &[Event]) -> Result<Event> {
        // SAFETY: a marker names no memory.
        unsafe { self.enqueue_with_event(Command::Marker, after) }
    }

    /// Holds up later commands until `after` have ended, or if there are none, until all earlier commands have.
    pub fn barrier(&self, after: &[Event]) -> Result<Event> {
        // SAFETY: a barrier names no memory.
        unsafe { self.enqueue_with_event(Command::Barrier, after) }
    }

    /// # Safety
    ///
    /// As for [`enqueue`](Self::enqueue), and `out` must be null or a place for an event.
    // Where the kind of command is known, as it is for most launches, all but one call then folds away.
    #[inline(always)]
    unsafe fn submit(
        &self,
        command: Command<'_>,
        after: &[Event],
        blocks: bool,
        out: *mut cl_event,
    ) -> Result<()> {
        let mut handles = Vec::new();
        let mut list = null();
        if !after.is_empty() {
            handles.extend(after.iter().map(|event| event.handle.raw()));
            list = handles.as_ptr();
        }
        let count = after.len() as u32;
        let queue = self.handle.raw();
        let blocks = u32::from(blocks);
        macro_rules! enqueue {
            ($function:ident($($argument:expr),*)) => {
                call!($function(queue, $($argument,)* count, list, out))
            };
        }
        // SAFETY: the queue, the events and the command's objects are borrowed, so they are alive. Origins, regions and
        // grids have three numbers. The driver checks ranges of device memory, and the caller vouches for the rest.
        unsafe {
            match command {
                Command::Write {
                    to,
                    offset_bytes,
                    from,
                } => {
                    enqueue!(clEnqueueWriteBuffer(
                        to.raw(),
                        blocks,
                        offset_bytes,
                        from.len(),
                        from.cast()
                    ))
                }
                Command::Read {
                    from,
                    offset_bytes,
                    to,
                } => {
                    enqueue!(clEnqueueReadBuffer(
                        from.raw(),
                        blocks,
                        offset_bytes,
                        to.len(),
                        to.cast()
                    ))
                }
                Command::Copy {
                    from,
                    from_offset_bytes,
                    to,
                    to_offset_bytes,
                    size_bytes,
                } => {
                    enqueue!(clEnqueueCopyBuffer(
                        from.raw(),
                        to.raw(),
                        from_offset_bytes,
                        to_offset_bytes,
                        size_bytes
                    ))
                }
                Command::Fill {
                    to,
                    offset_bytes,
                    size_bytes,
                    byte,
                } => {
                    // Drivers store one pattern at a time, so use the widest that the range is aligned to.
                    let pattern = [byte; 16];
                    let pattern_bytes =
                        1 << (offset_bytes | size_bytes | pattern.len()).trailing_zeros();
                    enqueue!(clEnqueueFillBuffer(
                        to.raw(),
                        pattern.as_ptr().cast(),
                        pattern_bytes,
                        offset_bytes,
                        size_bytes
                    ))
                }
                Command::WriteImage {
                    to,
                    block: Block { origin, size },
                    from,
                } => {
                    let from = from.cast_mut().cast();
                    enqueue!(clEnqueueWriteImage(
                        to.raw(),
                        blocks,
                        origin.as_ptr(),
                        size.as_ptr(),
                        0,
                        0,
                        from
                    ))
                }
                Command::ReadImage {
                    from,
                    block: Block { origin, size },
                    to,
                } => {
                    enqueue!(clEnqueueReadImage(
                        from.raw(),
                        blocks,
                        origin.as_ptr(),
                        size.as_ptr(),
                        0,
                        0,
                        to.cast()
                    ))
                }
                Command::ToImage {
                    from,
                    offset_bytes,
                    to,
                    block: Block { origin, size },
                } => {
                    enqueue!(clEnqueueCopyBufferToImage(
                        from.raw(),
                        to.raw(),
                        offset_bytes,
                        origin.as_ptr(),
                        size.as_ptr()
                    ))
                }
                Command::FromImage {
                    from,
                    block: Block { origin, size },
                    to,
                    offset_bytes,
                } => {
                    enqueue!(clEnqueueCopyImageToBuffer(
                        from.raw(),
                        to.raw(),
                        origin.as_ptr(),
                        size.as_ptr(),
                        offset_bytes
                    ))
                }
                Command::Launch { kernel, range } => {
                    let offset = if range.offset == [0; 3] {
                        null()
                    } else {
                        range.offset.as_ptr()
                    };
                    let local = range.local.as_ref().map_or(null(), |local| local.as_ptr());

                    enqueue!(clEnqueueNDRangeKernel(
                        kernel.handle.raw(),
                        range.dimensions as u32,
                        offset,
                        range.global.as_ptr(),
                        local
                    ))
                }
                Command::Barrier => enqueue!(clEnqueueBarrierWithWaitList()),
                Command::Marker => enqueue!(clEnqueueMarkerWithWaitList()),
            }
        }
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        let flush = || unsafe { call!(clFlush(self.handle.raw())) };
        flush().or_else(|_| flush())
    }

    /// Waits for all commands. It need not report those that fail.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is alive.
        let finish = || unsafe { call!(clFinish(self.handle.raw())) };
        finish().or_else(|_| finish())
    }
}
