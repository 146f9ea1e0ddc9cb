//! Host memory for writes that do not block.
//!
//! Their bytes are copied into fixed arenas. An arena is reused once the last command that reads it has ended.

use std::collections::VecDeque;

use super::transfer::Host;

/// The size of an arena, and so of the largest write that is staged.
pub const ARENA_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Staging {
    /// The arena that is being filled. It never grows past its first capacity, so its bytes stay where they are.
    open: Vec<u8>,
    /// The arenas that are full, each with a position in the queue after which no command reads it.
    full: VecDeque<(u64, Vec<u8>)>,
    spare: Vec<u8>,
}

impl Staging {
    #[inline]
    pub fn has_room(&self, size_bytes: usize) -> bool {
        self.open.len() + size_bytes <= ARENA_BYTES
    }

    /// Copies at most [`ARENA_BYTES`] for the command that follows the position `sent`.
    #[inline]
    pub fn stage(&mut self, bytes: &[u8], sent: u64) -> Host {
        assert!(bytes.len() <= ARENA_BYTES);
        if !self.has_room(bytes.len()) {
            let empty = std::mem::take(&mut self.spare);
            let filled = std::mem::replace(&mut self.open, empty);
            self.full.push_back((sent, filled));
        }
        if self.open.is_empty() {
            self.open.reserve_exact(ARENA_BYTES);
        }
        let start = self.open.len();
        self.open.extend_from_slice(bytes);
        // No reference is made, since the driver may be reading the arena's earlier bytes.
        Host(std::ptr::slice_from_raw_parts_mut(
            self.open.as_mut_ptr().wrapping_add(start),
            bytes.len(),
        ))
    }

    pub fn full_arenas(&self) -> usize {
        self.full.len()
    }

    /// Frees the arenas of the commands up to the position `ended`, which must be known to have ended.
    pub fn release(&mut self, ended: u64) {
        let count = self.full.partition_point(|(last, _)| *last <= ended);
        if let Some((_, arena)) = self.full.drain(..count).next_back() {
            self.spare = arena;
            self.spare.clear();
        }
    }
}
