//! The values of a set of slots, and of all such sets.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;
use std::sync::Arc;

use parking_lot::ReentrantMutex;
use symbols_source::{Slot, Storage as Kind};

use super::direct::Direct;
use super::initial::Initial;
use super::mirrored::Mirrored;
use super::scratch::Scratch;
use super::utility::Utility;
use crate::Result;
use crate::driver::Context;
use crate::queue::{Lane, Memory, Role, SamplerObject, Ticket, check_context};

/// Where a slot's value is kept.
#[derive(Clone, Copy)]
pub struct Address {
    /// The id of the program that declares it. `None` for Rust's.
    pub program: Option<u64>,
    pub index: usize,
}

/// What a symbol is bound to.
#[derive(Clone)]
pub enum Object {
    Memory(Arc<Memory>),
    Sampler(Arc<SamplerObject>),
}

impl Object {
    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        match self {
            Self::Memory(memory) => memory.check_context(context),
            Self::Sampler(sampler) => check_context(&sampler.context, context),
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
            Kind::Member(bytes) => {
                small.resize(small.len().max(bytes.end), 0);
                initial.write(&mut small[bytes.clone()]);
                Cell::Member(bytes.clone())
            }
            Kind::Own => Cell::Direct(Direct::new(slot.ty.size_bytes().unwrap_or(usize::MAX), initial.clone())),
            Kind::Slice | Kind::Ragged => Cell::Direct(Direct::new(initial.pattern().as_ref().len(), initial.clone())),
            Kind::Buffer | Kind::Image(_) | Kind::Sampler => Cell::Bound(None),
            Kind::PerGroup | Kind::PerItem => Cell::Scratch(Scratch::new(&slot.ty, slot.storage == Kind::PerGroup)),
        };
        let cells = slots.iter().zip(initials).map(&mut cell).collect();
        // A device may read the struct with its padding at the end.
        small.resize(small.len().next_multiple_of(128), 0);
        Self { small: Mirrored::new(small), cells, copies: BTreeMap::new() }
    }

    /// A buffer that starts with the current value of the member `slot`, whose bytes these are.
    pub fn copy_of(&mut self, lane: &mut Lane, slot: usize, bytes: Range<usize>) -> Result<&Arc<Memory>> {
        let (memory, sent) = match self.copies.entry(slot) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((Memory::allocate(lane.context, bytes.len())?, Vec::new())),
        };
        match self.small.known(lane, bytes.clone()) {
            Some(value) if sent == value => {}
            Some(value) => {
                sent.clear();
                lane.write_staged(Role::Upkeep, memory, 0, value)?;
                sent.extend_from_slice(value);
            }
            None => {
                sent.clear();
                let from = self.small.flushed(lane)?;
                lane.copy(Role::Upkeep, from, bytes.clone(), memory, 0)?;
                // Later launches then need no copy.
                if !self.small.is_fetching(&bytes) {
                    self.small.fetch(lane, bytes)?;
                }
            }
        }
        Ok(memory)
    }
}

/// Its lock puts all of a runtime's calls in one order. Nothing waits for the device with it held, unless the program
/// does so inside `atomically`.
pub type StorageLock = ReentrantMutex<RefCell<Storage>>;

/// All that a runtime's calls change, other than its queues.
pub struct Storage {
    pub stores: Stores,
    pub utility: Utility,
    /// What a kernel is given in place of a null pointer, where the driver may refuse that.
    placeholder: Option<Arc<Memory>>,
    /// While one call is made of several: the writes to wait for once the runtime is unlocked.
    pub deferred: Option<Vec<Ticket>>,
}

impl Storage {
    /// Takes Rust's slots, and an initial value for each.
    pub fn new(slots: &'static [Slot], initials: &'static [Initial], scatters: bool) -> Self {
        let stores = Stores { rust: (Store::new(slots, initials), slots, initials), programs: BTreeMap::new() };
        Self { stores, utility: Utility::new(scatters), placeholder: None, deferred: None }
    }

    pub fn placeholder(&mut self, context: &Arc<Context>) -> Result<&Arc<Memory>> {
        match &mut self.placeholder {
            Some(memory) => Ok(memory),
            empty => Ok(empty.insert(Memory::allocate(context, 1)?)),
        }
    }
}

/// The store of Rust's symbols, and one for each program that declares its own. Each has what it takes to make it anew.
pub struct Stores {
    rust: (Store, &'static [Slot], &'static [Initial]),
    /// By id.
    programs: BTreeMap<u64, (Store, Vec<Slot>, Vec<Initial>)>,
}

impl Stores {
    /// `None` for a program of another runtime.
    #[inline]
    pub fn get(&mut self, program: Option<u64>) -> Option<&mut Store> {
        match program {
            None => Some(&mut self.rust.0),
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
        self.rust.0 = Store::new(self.rust.1, self.rust.2);
        for (store, slots, initials) in self.programs.values_mut() {
            *store = Store::new(slots, initials);
        }
    }
}
