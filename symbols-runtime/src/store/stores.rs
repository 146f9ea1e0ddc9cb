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
use crate::heap::{Regions, View};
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
    Buffer(View),
    Image(Arc<Memory>),
    Sampler(Arc<SamplerObject>),
}

impl Object {
    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        match self {
            Self::Buffer(view) => view.check_context(context),
            Self::Image(memory) => memory.check_context(context),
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

    /// Gives each slot its initial value again. Work in flight keeps the old buffers, so nothing has to wait, but those
    /// that pointers may lead to stay.
    fn reset(&mut self, lane: &mut Lane, slots: &[Slot], initials: &[Initial]) -> Result<()> {
        let mut new = Self::new(slots, initials);
        new.small.succeed(&self.small);
        for pair in new.cells.iter_mut().zip(&self.cells) {
            if let (Cell::Direct(new), Cell::Direct(old)) = pair {
                new.succeed(lane, old)?;
            }
        }
        *self = new;
        Ok(())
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
                let (from, place) = self.small.flushed(lane)?.locate(bytes.clone());
                lane.copy(Role::Upkeep, &from, place, memory, 0)?;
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
    pub regions: Regions,
    /// What a kernel is given in place of a null pointer, where the driver may refuse that.
    placeholder: Option<Arc<Memory>>,
    /// While one call is made of several: the writes to wait for once the runtime is unlocked.
    pub deferred: Option<Vec<Ticket>>,
}

impl Storage {
    /// Takes Rust's slots, and an initial value for each.
    pub fn new(slots: &'static [Slot], initials: &'static [Initial], scatters: bool, regions: Regions) -> Self {
        let stores = Stores { rust: (Store::new(slots, initials), slots, initials), programs: BTreeMap::new() };
        Self { stores, regions, utility: Utility::new(scatters), placeholder: None, deferred: None }
    }

    /// What memory holds for a pointer to a slot's first byte. `None` if the slot has no memory that lasts.
    pub fn address(&mut self, lane: &mut Lane, Address { program, index }: Address) -> Result<Option<u64>> {
        let Some(store) = self.stores.get(program) else { return Ok(None) };
        let (allocation, offset_bytes) = match &mut store.cells[index] {
            Cell::Member(bytes) => {
                let allocation = store.small.expose(lane, bytes.clone())?;
                if program.is_none() {
                    self.regions.set_first(allocation);
                }
                (allocation, bytes.start)
            }
            Cell::Direct(direct) if !direct.is_unset() => (direct.allocation(lane)?, 0),
            Cell::Bound(Some(Object::Buffer(view))) => (&view.allocation, view.bytes.start),
            _ => return Ok(None),
        };
        self.regions.address(allocation, offset_bytes).map(Some)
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

    /// Each with the id of its program.
    #[inline]
    pub fn all(&mut self) -> impl Iterator<Item = (Option<u64>, &mut Store)> {
        let programs = self.programs.iter_mut().map(|(&id, (store, ..))| (Some(id), store));
        std::iter::once((None, &mut self.rust.0)).chain(programs)
    }

    /// The slots are zeros until [`initialize`](Self::initialize), so that their addresses can be taken first.
    pub fn add_program(&mut self, id: u64, slots: Vec<Slot>) {
        let initials = vec![Initial::Zero; slots.len()];
        self.programs.insert(id, (Store::new(&slots, &initials), slots, initials));
    }

    pub fn initialize(&mut self, lane: &mut Lane, id: u64, given: Vec<Initial>) -> Result<()> {
        let Some((store, slots, initials)) = self.programs.get_mut(&id) else { return Ok(()) };
        *initials = given;
        store.reset(lane, slots, initials)
    }

    pub fn remove_program(&mut self, id: u64) {
        self.programs.remove(&id);
    }

    pub fn reset(&mut self, lane: &mut Lane) -> Result<()> {
        self.rust.0.reset(lane, self.rust.1, self.rust.2)?;
        self.programs.values_mut().try_for_each(|(store, slots, initials)| store.reset(lane, slots, initials))
    }
}
