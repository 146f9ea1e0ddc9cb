//! One buffer of the driver's, and the allocations that have places in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use super::allocation::Allocation;
use crate::Result;
use crate::queue::{Encoder, Memory};

/// Left empty at the start, so that `table - 1` cannot be in the buffer before.
const GUARD_BYTES: usize = 4096;

const LEAST_BYTES: usize = 1 << 20;

/// Nothing tells it when an allocation goes. It finds that out when it runs short of room.
#[derive(Default)]
pub struct Region {
    /// Its allocations keep it, so it goes with the last of them.
    pub memory: Weak<Memory>,
    /// By their offsets.
    members: BTreeMap<usize, Weak<Allocation>>,
    /// The offsets of those that have yet to move in.
    arrivals: Vec<usize>,
    /// The size and the offset of each stretch that is known to be free.
    gaps: BTreeSet<(usize, usize)>,
    /// What the memory is to have, once they have moved.
    size_bytes: usize,
    /// Each member starts at a multiple of this. It is set when the first is admitted.
    align_bytes: usize,
    /// Whether the memory cannot be replaced by a larger one.
    is_fixed: bool,
    /// Those that the program has sub-buffers of, which may be in use for ever.
    exported: Vec<Arc<Allocation>>,
}

impl Region {
    /// One byte more, so that a pointer to an allocation's end is in no other.
    fn room_bytes(&self, size_bytes: usize) -> usize {
        (size_bytes + 1).next_multiple_of(self.align_bytes.max(1))
    }

    /// For an allocation that stays in the memory that it has.
    pub fn of(allocation: &Arc<Allocation>, memory: &Arc<Memory>) -> Self {
        let (members, memory) = (
            [(0, Arc::downgrade(allocation))].into(),
            Arc::downgrade(memory),
        );
        Self {
            memory,
            members,
            size_bytes: allocation.size_bytes,
            is_fixed: true,
            ..Self::default()
        }
    }

    pub fn is_unused(&self) -> bool {
        self.members
            .values()
            .all(|member| member.strong_count() == 0)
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
        let best = |gaps: &BTreeSet<_>| gaps.range((room_bytes, 0)..).next().copied();
        if best(&self.gaps).is_none() {
            let end_bytes = self.sweep();
            if best(&self.gaps).is_none() && !self.is_fixed && end_bytes + room_bytes <= most_bytes
            {
                self.size_bytes = ((end_bytes + room_bytes) / 2 * 3)
                    .max(LEAST_BYTES)
                    .min(most_bytes);
                self.find_gaps();
            }
        }
        let (gap_bytes, offset_bytes) = best(&self.gaps)?;
        self.gaps.remove(&(gap_bytes, offset_bytes));
        self.gaps
            .insert((gap_bytes - room_bytes, offset_bytes + room_bytes));
        self.members
            .insert(offset_bytes, Arc::downgrade(allocation));
        self.arrivals.push(offset_bytes);
        Some(offset_bytes)
    }

    /// Forgets the allocations that have gone. Returns where the last of the others ends.
    fn sweep(&mut self) -> usize {
        self.members.retain(|_, member| member.strong_count() > 0);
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

    fn find_gaps(&mut self) -> usize {
        let mut end_bytes = GUARD_BYTES.max(self.align_bytes);
        self.gaps.clear();
        for (&offset_bytes, member) in &self.members {
            // One that has just gone is taken for a small one, and is forgotten the next time.
            let size_bytes = member.upgrade().map_or(0, |member| member.size_bytes);
            self.gaps
                .insert((offset_bytes.saturating_sub(end_bytes), end_bytes));
            end_bytes = offset_bytes + self.room_bytes(size_bytes);
        }
        self.gaps
            .insert((self.size_bytes.saturating_sub(end_bytes), end_bytes));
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
            if let Some(member) = self.members[&offset_bytes].upgrade() {
                let mut home = member.home.lock();
                encoder.internal().copy(
                    &home.memory,
                    0..member.size_bytes,
                    &memory,
                    offset_bytes,
                )?;
                (home.memory, home.start_bytes) = (memory.clone(), offset_bytes);
            }
            self.arrivals.pop();
        }
        Ok(())
    }

    fn grow(&mut self, encoder: &mut Encoder, old: Option<Arc<Memory>>) -> Result<Arc<Memory>> {
        // What it was to grow for may have gone, which must not leave a size that the device cannot give.
        let end_bytes = self.sweep();
        self.size_bytes = self.size_bytes.min((end_bytes / 2 * 3).max(LEAST_BYTES));
        self.find_gaps();
        let memory = Memory::allocate(encoder.context, self.size_bytes)?;
        if let Some(old) = old {
            encoder.internal().copy(
                &old,
                0..old.size_bytes.min(end_bytes).min(self.size_bytes),
                &memory,
                0,
            )?;
            for member in self.members.values().filter_map(Weak::upgrade) {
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
        (self.is_fixed, self.size_bytes) = (true, member.with(|memory, _| memory.size_bytes));
        self.find_gaps();
        if !self.exported.iter().any(|other| Arc::ptr_eq(other, member)) {
            self.exported.push(member.clone());
        }
    }

    pub fn allocations(&self) -> impl Iterator<Item = Arc<Allocation>> {
        self.members.values().filter_map(Weak::upgrade)
    }

    /// The allocation that has this byte or ends at it, and the byte's offset in that.
    pub fn find(&self, offset_bytes: usize) -> Option<(Arc<Allocation>, usize)> {
        let (start_bytes, member) = self.members.range(..=offset_bytes).next_back()?;
        Some((member.upgrade()?, offset_bytes - start_bytes))
            .filter(|(member, inner_bytes)| *inner_bytes <= member.size_bytes)
    }
}
