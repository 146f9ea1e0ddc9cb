//! Host memory for writes that do not block, and the brake on a host that outruns the device.
//!
//! Commands are counted into batches. Each batch has a fixed arena, which holds the bytes of its writes, and ends
//! with a marker. An arena is reused once its marker has completed, and only so many batches may be in flight.

use std::collections::VecDeque;

use crate::driver::{Command, Completion, Event, Queue};
use crate::{Result, Sampler};

/// The size of an arena, and so of the largest write that is staged.
pub const ARENA_BYTES: usize = 64 << 10;
const BATCH_COMMANDS: usize = 1024;
const BATCHES_IN_FLIGHT: usize = 16;

#[derive(Default)]
struct Batch {
    /// Never grows past its first capacity, so its bytes stay where they are.
    arena: Vec<u8>,
    samplers: Vec<Sampler>,
    commands: usize,
}

#[derive(Default)]
pub struct Staging {
    open: Batch,
    in_flight: VecDeque<(Event, Batch)>,
}

impl Staging {
    /// Counts one command, and keeps a copy of its `bytes`, at most [`ARENA_BYTES`], until it has ended. The command
    /// must be enqueued before the next call.
    #[inline]
    pub fn admit(&mut self, queue: &Queue, bytes: &[u8]) -> Result<*const [u8]> {
        if self.open.commands >= BATCH_COMMANDS || self.open.arena.len() + bytes.len() > ARENA_BYTES {
            self.end_batch(queue)?;
        }
        let Batch { arena, commands, .. } = &mut self.open;
        if arena.is_empty() && !bytes.is_empty() {
            arena.reserve_exact(ARENA_BYTES);
        }
        *commands += 1;
        arena.extend_from_slice(bytes);
        Ok(std::ptr::slice_from_raw_parts(arena.as_ptr().wrapping_add(arena.len() - bytes.len()), bytes.len()))
    }

    /// Ties samplers to the batch of the command that was last admitted.
    #[inline]
    pub fn keep(&mut self, samplers: &mut Vec<Sampler>) {
        self.open.samplers.append(samplers);
    }

    #[cold]
    fn end_batch(&mut self, queue: &Queue) -> Result<()> {
        // SAFETY: a marker names no memory.
        let marker = unsafe { queue.enqueue(Command::Marker, &[], Completion::Event) }?;
        self.in_flight.extend(marker.map(|marker| (marker, std::mem::take(&mut self.open))));
        queue.flush()?;
        let is_full = self.in_flight.len() > BATCHES_IN_FLIGHT;
        let Some((oldest, _)) = self.in_flight.front() else { return Ok(()) };
        let outcome = if is_full { Some(oldest.wait()) } else { oldest.status()? };
        if let Some((_, mut batch)) = outcome.as_ref().and_then(|_| self.in_flight.pop_front()) {
            batch.arena.clear();
            batch.samplers.clear();
            self.open = Batch { commands: 0, ..batch };
        }
        outcome.unwrap_or(Ok(()))
    }
}
