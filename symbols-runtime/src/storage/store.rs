//! The values of a set of slots.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;
use std::sync::Arc;

use symbols_source::{Slot, Storage};

use super::direct::Direct;
use super::mirrored::Mirrored;
use super::scratch::Scratch;
use crate::driver::Context;
use crate::memory::{Memory, check_context};
use crate::stream::Lane;
use crate::symbol::{Initial, registry};
use crate::{Result, Sampler};

/// What a symbol is bound to.
#[derive(Clone)]
pub enum Object {
    Memory(Arc<Memory>),
    Sampler(Sampler),
}

impl Object {
    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        match self {
            Self::Memory(memory) => memory.check_context(context),
            Self::Sampler(sampler) => check_context(&sampler.0.context, context),
        }
    }
}

/// One slot's value.
pub enum Cell {
    /// These bytes of [`Store::small`].
    Member(Range<usize>),
    Direct(Direct),
    Bound(Option<Object>),
    Scratch(Scratch),
}

pub struct Store {
    /// The struct of small values.
    pub small: Mirrored,
    pub cells: Vec<Cell>,
    /// By slot: a buffer with a copy of a member, and the value that was last sent to it.
    copies: BTreeMap<usize, (Arc<Memory>, Vec<u8>)>,
}

impl Store {
    /// Gives each slot its initial value. Nothing is allocated on the device yet.
    fn new(slots: &[Slot], initials: &[Initial]) -> Self {
        let mut small = Vec::new();
        let mut cell = |(slot, initial): (&Slot, &Initial)| match &slot.storage {
            Storage::Member(bytes) => {
                small.resize(small.len().max(bytes.end), 0);
                initial.write(&mut small[bytes.clone()]);
                Cell::Member(bytes.clone())
            }
            Storage::Own => Cell::Direct(Direct::new(slot.ty.size_bytes().unwrap_or(usize::MAX), initial.clone())),
            Storage::Slice | Storage::Ragged => Cell::Direct(Direct::new(initial.bytes().len(), initial.clone())),
            Storage::Buffer | Storage::Image(_) | Storage::Sampler => Cell::Bound(None),
            Storage::PerGroup | Storage::PerItem => {
                Cell::Scratch(Scratch::new(&slot.ty, slot.storage == Storage::PerGroup))
            }
        };
        let cells = slots.iter().zip(initials).map(&mut cell).collect();
        // A device may read the struct with its padding at the end.
        small.resize(small.len().next_multiple_of(128), 0);
        Self { small: Mirrored::new(small), cells, copies: BTreeMap::new() }
    }

    /// A buffer that starts with the current value of the member `slot`, whose bytes these are.
    pub fn copy_of(&mut self, lane: &mut Lane, slot: usize, bytes: Range<usize>) -> Result<&Arc<Memory>> {
        let value = self.small.value(lane, bytes)?;
        let (memory, sent) = match self.copies.entry(slot) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((Memory::with_contents(&lane.context, value)?, value.to_vec())),
        };
        if sent != value {
            sent.clear();
            lane.write_staged(memory, 0, value)?;
            sent.extend_from_slice(value);
        }
        Ok(memory)
    }
}

/// The store of Rust's symbols, and one for each program that declares its own.
pub struct Stores {
    rust: Store,
    /// By id, each with what it takes to make it anew.
    programs: BTreeMap<u64, (Store, Vec<Slot>, Vec<Initial>)>,
}

fn rust_store() -> Store {
    Store::new(&registry().catalog.slots, &registry().initials)
}

impl Stores {
    pub fn new() -> Self {
        Self { rust: rust_store(), programs: BTreeMap::new() }
    }

    /// `None` for a program of another runtime.
    #[inline]
    pub fn get(&mut self, program: Option<u64>) -> Option<&mut Store> {
        match program {
            None => Some(&mut self.rust),
            Some(id) => self.programs.get_mut(&id).map(|(store, ..)| store),
        }
    }

    pub fn add_program(&mut self, id: u64, slots: Vec<Slot>, initials: Vec<Initial>) {
        self.programs.insert(id, (Store::new(&slots, &initials), slots, initials));
    }

    pub fn remove_program(&mut self, id: u64) {
        self.programs.remove(&id);
    }

    /// Work in flight keeps the old buffers, so nothing has to wait.
    pub fn reset(&mut self) {
        self.rust = rust_store();
        for (store, slots, initials) in self.programs.values_mut() {
            *store = Store::new(slots, initials);
        }
    }
}
