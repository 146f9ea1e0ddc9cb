//! Makes a snapshot's pointers independent of the runtime.
//!
//! In memory, a pointer is a region and an offset, which mean nothing to another process. So each is saved as the symbol
//! that it leads to and the offset in that. [`manifest`] has the bits, and `plan.rs` turns them back.

use std::collections::HashMap;
use std::ops::Range;

use super::manifest::{self, MOST_TARGETS, Target};
use crate::{Error, Result};

/// Memory that pointers can lead to.
pub struct Landmark {
    /// Its stored addresses, from the first byte to the end.
    pub addresses: Range<u64>,
    pub target: Target,
    /// Whether a pointer to its end is likely.
    pub is_array: bool,
}

/// Converts pointers, and numbers their targets as it meets them.
pub struct PointerSaver {
    /// These are in the order of their addresses.
    landmarks: Vec<Landmark>,
    numbers: HashMap<Target, usize>,
    /// The list for the manifest.
    pub targets: Vec<Target>,
}

impl PointerSaver {
    pub fn new(mut landmarks: Vec<Landmark>) -> Self {
        landmarks.sort_by_key(|it| (it.addresses.start, it.addresses.end));
        Self {
            landmarks,
            numbers: HashMap::new(),
            targets: Vec::new(),
        }
    }

    /// The saved form of a pointer that the symbol `name` holds.
    pub fn save(&mut self, address: u64, name: &str) -> Result<u64> {
        let Some((target, offset_bytes)) = self.locate(address) else {
            return Err(Error::invalid(format!(
                "`{name}` holds a pointer that leads to no symbol of this instance, so it could not be restored; bind its \
                 buffer to a symbol, or set the pointer to null"
            )));
        };
        let number = *self.numbers.entry(target).or_insert_with(|| {
            self.targets.push(target);
            self.targets.len() - 1
        });
        if number == MOST_TARGETS {
            return Err(Error::limit(format!(
                "with those of `{name}`, pointers lead to more than {MOST_TARGETS} symbols"
            )));
        }
        Ok(manifest::saved_pointer(number, offset_bytes))
    }

    /// What a pointer leads into or to the end of, and how far.
    fn locate(&self, address: u64) -> Option<(Target, u64)> {
        let started = self
            .landmarks
            .partition_point(|it| it.addresses.start <= address);
        let position = self.landmarks[..started]
            .iter()
            .rposition(|it| address <= it.addresses.end)?;
        let own = &self.landmarks[position];
        let offset_bytes = address - own.addresses.start;
        if offset_bytes == 0
            && let Some(previous) = self.landmarks[..position].last()
            && previous.is_array
            && previous.addresses.end == address
            && let (Target::Symbol(ending), Target::Symbol(starting)) =
                (previous.target, own.target)
        {
            return Some((Target::Between(ending, starting), 0));
        }
        Some((own.target, offset_bytes))
    }
}
