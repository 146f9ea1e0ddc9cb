//! Host memory for writes that do not block, and the brake on a host that outruns the device.
//!
//! Commands are counted into batches. Each batch has a fixed arena, which holds the bytes of its writes, and ends
//! with a marker. An arena is reused once its marker has completed, and only so many batches may be in flight.

use std::collections::VecDeque;

use crate::Result;
use crate::driver::{Command, Event, Queue};

/// The size of an arena, and so of the largest write that is staged.
pub const ARENA_BYTES: usize = 64 << 10;
const BATCH_COMMANDS: usize = 1024;
const BATCHES_IN_FLIGHT: usize = 16;

#[derive(Default)]
pub struct Staging {
    /// Never grows past its first capacity, so its bytes stay where they are.
    arena: Vec<u8>,
    commands: usize,
    in_flight: VecDeque<(Event, Vec<u8>)>,
}

impl Staging {
    /// Counts one command, and keeps a copy of its `bytes`, at most [`ARENA_BYTES`], until it has ended. The command
    /// must be enqueued before the next call.
    #[inline]
    pub fn admit(&mut self, queue: &Queue, bytes: &[u8]) -> Result<*const [u8]> {
        if self.commands >= BATCH_COMMANDS || self.arena.len() + bytes.len() > ARENA_BYTES {
            self.end_batch(queue)?;
        }
        if self.arena.is_empty() && !bytes.is_empty() {
            self.arena.reserve_exact(ARENA_BYTES);
        }
        self.commands += 1;
        self.arena.extend_from_slice(bytes);
        let start = self.arena.as_ptr().wrapping_add(self.arena.len() - bytes.len());
        Ok(std::ptr::slice_from_raw_parts(start, bytes.len()))
    }

    #[cold]
    fn end_batch(&mut self, queue: &Queue) -> Result<()> {
        // SAFETY: a marker names no memory.
        let marker = unsafe { queue.enqueue(Command::Marker, &[], true) }?;
        self.in_flight.extend(marker.map(|marker| (marker, std::mem::take(&mut self.arena))));
        self.commands = 0;
        queue.flush()?;
        let is_full = self.in_flight.len() > BATCHES_IN_FLIGHT;
        let Some((oldest, _)) = self.in_flight.front() else { return Ok(()) };
        let outcome = if is_full { Some(oldest.wait()) } else { oldest.outcome()? };
        if outcome.is_some() {
            self.arena = self.in_flight.pop_front().map(|(_, arena)| arena).unwrap_or_default();
            self.arena.clear();
        }
        outcome.unwrap_or(Ok(()))
    }
}
