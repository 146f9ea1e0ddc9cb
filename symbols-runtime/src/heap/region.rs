//! One buffer of the driver's, and the allocations that have places in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use super::allocation::Allocation;
use crate::Result;
use crate::queue::{Encoder, Memory};

/// A region leaves this much empty at its start, so that `table - 1` cannot be in the buffer before it.
const GUARD_BYTES: usize = 4096;

const LEAST_BYTES: usize = 1 << 20;

/// A best-fit allocator. Nothing tells a region when a member is dropped: it finds that out when it runs short of room.
#[derive(Default)]
pub struct Region {
    /// The members keep the memory alive, so it goes with the last of them.
    pub memory: Weak<Memory>,
    /// The allocations that have a place, by their offsets.
    members: BTreeMap<usize, Member>,
    /// The offsets of the members that have yet to move in.
    arrivals: Vec<usize>,
    /// The stretches that are known to be free.
    gaps: BTreeSet<Gap>,
    /// The size that the memory is to have once the arrivals have moved in.
    size_bytes: usize,
    /// Each member starts at a multiple of this. It is set when the first is admitted.
    align_bytes: usize,
    /// Whether the memory cannot be replaced by a larger one.
    is_fixed: bool,
    /// The members that the program has sub-buffers of, which may be in use for ever.
    exported: Vec<Arc<Allocation>>,
}

/// An allocation that has a place. Another thread can drop it at any moment, and it keeps its room until the next sweep.
struct Member {
    allocation: Weak<Allocation>,
    size_bytes: usize,
}

impl Member {
    fn new(allocation: &Arc<Allocation>) -> Self {
        Self {
            allocation: Arc::downgrade(allocation),
            size_bytes: allocation.size_bytes,
        }
    }

    fn is_alive(&self) -> bool {
        self.allocation.strong_count() > 0
    }
}

/// A free stretch. Gaps are ordered by size first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    size_bytes: usize,
    offset_bytes: usize,
}

impl Gap {
    fn between(start_bytes: usize, end_bytes: usize) -> Self {
        Self {
            size_bytes: end_bytes.saturating_sub(start_bytes),
            offset_bytes: start_bytes,
        }
    }
}

/// The size for a region that needs this much now, so that it seldom has to grow.
fn with_headroom(needed_bytes: usize) -> usize {
    (needed_bytes / 2 * 3).max(LEAST_BYTES)
}

impl Region {
    /// The room that a member takes. It includes one more byte, so that a pointer to a member's end is in no other.
    fn room_bytes(&self, size_bytes: usize) -> usize {
        (size_bytes + 1).next_multiple_of(self.align_bytes.max(1))
    }

    /// A region of one allocation, which stays in the memory that it has.
    pub fn of(allocation: &Arc<Allocation>, memory: &Arc<Memory>) -> Self {
        Self {
            memory: Arc::downgrade(memory),
            members: BTreeMap::from([(0, Member::new(allocation))]),
            size_bytes: allocation.size_bytes,
            is_fixed: true,
            ..Self::default()
        }
    }

    pub fn is_unused(&self) -> bool {
        !self.members.values().any(Member::is_alive)
    }

    /// Finds a place for the allocation, if the region has one or can grow to have one within `most_bytes`.
    pub fn admit(
        &mut self,
        allocation: &Arc<Allocation>,
        most_bytes: usize,
        align_bytes: usize,
    ) -> Option<usize> {
        self.align_bytes = align_bytes;
        let room_bytes = self.room_bytes(allocation.size_bytes);
        if self.best_gap(room_bytes).is_none() {
            let needed_bytes = self.sweep() + room_bytes;
            if self.best_gap(room_bytes).is_none() && !self.is_fixed && needed_bytes <= most_bytes {
                self.size_bytes = with_headroom(needed_bytes).min(most_bytes);
                self.find_gaps();
            }
        }
        let gap = self.best_gap(room_bytes)?;
        self.gaps.remove(&gap);
        self.gaps.insert(Gap {
            size_bytes: gap.size_bytes - room_bytes,
            offset_bytes: gap.offset_bytes + room_bytes,
        });
        self.members
            .insert(gap.offset_bytes, Member::new(allocation));
        self.arrivals.push(gap.offset_bytes);
        Some(gap.offset_bytes)
    }

    /// The smallest gap that has at least `size_bytes`.
    fn best_gap(&self, size_bytes: usize) -> Option<Gap> {
        let least = Gap {
            size_bytes,
            offset_bytes: 0,
        };
        self.gaps.range(least..).next().copied()
    }

    /// Forgets the allocations that have gone. Returns where the last of the others ends.
    fn sweep(&mut self) -> usize {
        self.members.retain(|_, member| member.is_alive());
        self.arrivals
            .retain(|offset_bytes| self.members.contains_key(offset_bytes));
        if self.members.is_empty() {
            *self = Self {
                align_bytes: self.align_bytes,
                ..Self::default()
            };
        }
        self.find_gaps()
    }

    /// Lists the gaps anew. Returns where the last member ends.
    fn find_gaps(&mut self) -> usize {
        let mut end_bytes = GUARD_BYTES.max(self.align_bytes);
        self.gaps.clear();
        for (&offset_bytes, member) in &self.members {
            self.gaps.insert(Gap::between(end_bytes, offset_bytes));
            end_bytes = offset_bytes + self.room_bytes(member.size_bytes);
        }
        self.gaps.insert(Gap::between(end_bytes, self.size_bytes));
        end_bytes
    }

    /// Moves in the allocations that have been admitted.
    #[inline]
    pub fn settle(&mut self, encoder: &mut Encoder) -> Result<()> {
        if self.arrivals.is_empty() {
            Ok(())
        } else {
            self.move_in(encoder)
        }
    }

    fn move_in(&mut self, encoder: &mut Encoder) -> Result<()> {
        let old = self.memory.upgrade();
        let memory = match old {
            Some(old) if old.size_bytes >= self.size_bytes => old,
            _ => self.grow(encoder, old)?,
        };
        while let Some(&offset_bytes) = self.arrivals.last() {
            if let Some(member) = self.members[&offset_bytes].allocation.upgrade() {
                let mut home = member.home.lock();
                encoder.internal().copy(
                    &home.memory,
                    0..member.size_bytes,
                    &memory,
                    offset_bytes,
                )?;
                home.memory = memory.clone();
                home.start_bytes = offset_bytes;
            }
            self.arrivals.pop();
        }
        Ok(())
    }

    /// Replaces the memory with one of the planned size. The members that were in `old` keep their offsets.
    fn grow(&mut self, encoder: &mut Encoder, old: Option<Arc<Memory>>) -> Result<Arc<Memory>> {
        // The member that called for this size may be gone, and the size may be more than the device can give.
        let end_bytes = self.sweep();
        self.size_bytes = self.size_bytes.min(with_headroom(end_bytes));
        self.find_gaps();
        let memory = Memory::allocate(encoder.context, self.size_bytes)?;
        if let Some(old) = old {
            let used_bytes = end_bytes.min(old.size_bytes).min(self.size_bytes);
            encoder.internal().copy(&old, 0..used_bytes, &memory, 0)?;
            for member in self.allocations() {
                let mut home = member.home.lock();
                if Arc::ptr_eq(&home.memory, &old) {
                    home.memory = memory.clone();
                }
            }
        }
        self.memory = Arc::downgrade(&memory);
        Ok(memory)
    }

    /// Keeps a member that has moved in, and the memory, where they are for good.
    pub fn export(&mut self, member: &Arc<Allocation>) {
        self.is_fixed = true;
        self.size_bytes = member.with(|memory, _| memory.size_bytes);
        self.find_gaps();
        if !self.exported.iter().any(|other| Arc::ptr_eq(other, member)) {
            self.exported.push(member.clone());
        }
    }

    pub fn allocations(&self) -> impl Iterator<Item = Arc<Allocation>> {
        self.members
            .values()
            .filter_map(|member| member.allocation.upgrade())
    }

    /// The allocation that has this byte or ends at it, and the byte's offset in that.
    pub fn find(&self, offset_bytes: usize) -> Option<(Arc<Allocation>, usize)> {
        let (start_bytes, member) = self.members.range(..=offset_bytes).next_back()?;
        let member = member.allocation.upgrade()?;
        let inner_bytes = offset_bytes - start_bytes;
        (inner_bytes <= member.size_bytes).then_some((member, inner_bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The memory of such a region can be the program's own buffer, so nothing else may ever move into it.
    #[test]
    fn a_region_of_one_buffer_has_no_gap_if_that_is_dropped_during_a_sweep() {
        let size_bytes = 1 << 20;
        let dropped = Member {
            allocation: Weak::new(),
            size_bytes,
        };
        let mut region = Region {
            members: BTreeMap::from([(0, dropped)]),
            size_bytes,
            align_bytes: 128,
            is_fixed: true,
            ..Region::default()
        };
        assert_eq!(region.find_gaps(), size_bytes + 128);
        assert!(region.best_gap(1).is_none());
    }
}
