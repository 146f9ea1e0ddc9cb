//! Places bases, members and bit-fields by the Itanium C++ ABI, which nvcc shares with gcc on Linux.
//!
//! It differs from C's rules in three ways. An empty base takes no room, unless another object of its class is already at
//! that offset. What follows a base may start in that base's tail padding, unless the base is a plain C struct. And a
//! bit-field goes on where the last has ended, unless it would cross a boundary of its type.

use std::collections::BTreeSet;

use super::Body;
use crate::cuda::read::unit::classes::Class;
use crate::layout::Layout;
use crate::syntax::Id;

/// An empty part that lies further into its object cannot meet one of another object.
const MOST_EMPTY_OFFSET_BYTES: usize = 64;

/// The parts of an object that have an empty class, each with its offset.
pub type Empties = BTreeSet<(Id<Class>, usize)>;

/// A class of which some parts have been placed.
pub struct Placer {
    is_union: bool,
    /// Where the next part can start.
    data_bits: u128,
    /// The size so far, which can exceed the data, since an empty base can stand at the end.
    size_bytes: u128,
    pub align_bytes: usize,
    empties: Empties,
}

impl Placer {
    pub fn new(is_union: bool, align_bytes: usize) -> Self {
        Self {
            is_union,
            data_bits: 0,
            size_bytes: 0,
            align_bytes,
            empties: Empties::new(),
        }
    }

    fn next_bit(&self) -> u128 {
        if self.is_union { 0 } else { self.data_bits }
    }

    fn next_offset(&self, align_bytes: usize) -> u128 {
        self.next_bit()
            .div_ceil(8)
            .next_multiple_of(align_bytes as u128)
    }

    fn collides(&self, empties: &Empties, offset: u128) -> bool {
        let is_taken =
            |&(class, own): &(_, usize)| self.empties.contains(&(class, own + offset as usize));
        !self.is_union && empties.iter().any(is_taken)
    }

    /// Takes the first offset from `offset` on at which none of its empty parts collides.
    fn place(&mut self, mut offset: u128, layout: Layout, empties: &Empties) -> u128 {
        while self.collides(empties, offset) {
            offset += layout.align_bytes as u128;
        }
        let moved = empties
            .iter()
            .map(|&(class, own)| (class, own + offset as usize));
        self.empties.extend(moved);
        self.align_bytes = self.align_bytes.max(layout.align_bytes);
        self.size_bytes = self.size_bytes.max(offset + layout.size_bytes as u128);
        offset
    }

    /// Places a data member, and returns its offset in bytes.
    pub fn member(&mut self, layout: Layout, empties: &Empties) -> usize {
        let offset = self.place(self.next_offset(layout.align_bytes), layout, empties);
        self.data_bits = self.data_bits.max(8 * (offset + layout.size_bytes as u128));
        offset as usize
    }

    /// Places a base, and returns its offset in bytes. `align_bytes` is its alignment, or what `#pragma pack` leaves
    /// of that.
    pub fn base(&mut self, base: &Body, align_bytes: usize) -> usize {
        if !base.is_empty {
            let size_bytes = base.base_size_bytes;
            return self.member(
                Layout {
                    size_bytes,
                    align_bytes,
                },
                &base.empties,
            );
        }
        let start = if self.collides(&base.empties, 0) {
            self.next_offset(align_bytes)
        } else {
            0
        };
        let layout = Layout {
            align_bytes,
            ..base.layout
        };
        self.place(start, layout, &base.empties) as usize
    }

    /// Returns the bit-field's offset in bits. It lies within one aligned value of `boundary_bytes`, if that is given.
    pub fn bits(&mut self, width: usize, boundary_bytes: Option<usize>) -> u128 {
        let mut start = self.next_bit();
        if let Some(boundary) = boundary_bytes.map(|bytes| 8 * bytes as u128)
            && (width == 0 || start % boundary + width as u128 > boundary)
        {
            start = start.next_multiple_of(boundary);
        }
        self.data_bits = self.data_bits.max(start + width as u128);
        self.size_bytes = self.size_bytes.max(self.data_bits.div_ceil(8));
        start
    }

    pub fn has_data(&self) -> bool {
        self.data_bits > 0
    }

    /// Its size without the tail padding.
    pub fn unpadded_bytes(&self) -> Option<usize> {
        isize::try_from(self.size_bytes)
            .ok()
            .map(isize::unsigned_abs)
    }

    /// The empty parts that matter to a class around this one.
    pub fn into_empties(mut self) -> Empties {
        self.empties
            .retain(|&(_, offset)| offset < MOST_EMPTY_OFFSET_BYTES);

        self.empties
    }
}
