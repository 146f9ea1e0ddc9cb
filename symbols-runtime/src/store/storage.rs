//! What the runtime's lock guards, and how programs and instances get their stores.

use std::cell::RefCell;
use std::sync::Arc;

use parking_lot::ReentrantMutex;
use symbols_source::Slot;

use super::initial::Initial;
use super::keys::{Address, InstanceId, StoreKey};
use super::stores::{Recipe, Stores};
use super::utility::Utility;
use super::values::{Cell, Object, Store};
use crate::Result;
use crate::driver::Context;
use crate::heap::Regions;
use crate::queue::{Encoder, Memory, Ticket};

/// This lock puts all of a runtime's calls in one order. Nothing waits for the device with it held, unless the program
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
    pub deferred_writes: Option<Vec<Ticket>>,
}

impl Storage {
    /// Takes Rust's slots, and an initial value for each.
    pub fn new(
        slots: &'static [Slot],
        initials: Arc<[Initial]>,
        scatters_after: Option<usize>,
        regions: Regions,
    ) -> Self {
        Self {
            stores: Stores::new(slots, initials),
            regions,
            utility: Utility::new(scatters_after),
            placeholder: None,
            deferred_writes: None,
        }
    }

    /// What memory holds for a pointer to a slot's first byte. `None` if the slot has no memory that lasts.
    pub fn address(&mut self, encoder: &mut Encoder, address: Address) -> Result<Option<u64>> {
        let is_first = self.stores.key(address.program) == StoreKey::FIRST;
        let Some(store) = self.stores.of(address) else {
            return Ok(None);
        };
        let (allocation, offset_bytes) = match &mut store.cells[address.index] {
            Cell::Member(bytes) => {
                let allocation = store.small.expose(encoder, bytes.clone())?;
                if is_first {
                    self.regions.set_first(allocation);
                }
                (allocation, bytes.start)
            }
            Cell::Direct(direct) if !direct.is_unset() => (direct.allocation(encoder)?, 0),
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

    /// Gives every instance the program's symbols. If this fails, the program must be removed.
    pub fn add_program(&mut self, encoder: &mut Encoder, id: u64, recipe: Recipe) -> Result<()> {
        self.stores.programs.insert(id, recipe);
        for instance in self.stores.instances.clone() {
            self.add_store(encoder, instance, id)?;
        }
        Ok(())
    }

    /// Gives the instance every symbol. If this fails, it must be removed.
    pub fn add_instance(&mut self, encoder: &mut Encoder, instance: InstanceId) -> Result<()> {
        self.stores.add_instance(instance);
        let programs: Vec<_> = self.stores.programs.keys().copied().collect();
        for id in programs {
            self.add_store(encoder, instance, id)?;
        }
        Ok(())
    }

    /// Gives one instance the symbols of the program `id`.
    ///
    /// An initial value may point to any slot, as in `int n; int *p = &n;`. So the slots are zeros at first, which lets
    /// their addresses be taken, and the store is then reset to its real initial values.
    fn add_store(&mut self, encoder: &mut Encoder, instance: InstanceId, id: u64) -> Result<()> {
        self.stores.current = instance;
        let key = self.stores.key(Some(id));
        let slots = self.stores.programs[&id].slots.clone();
        let zeros = vec![Initial::Zero; slots.len()];
        self.stores
            .others
            .insert(key, Store::new(&slots, zeros.into()));

        let initials = (0..slots.len()).map(|index| self.initial_value(encoder, id, index));
        let initials = initials.collect::<Result<_>>()?;
        let store = self.stores.at(key).expect("the store was added above");
        store.initials = initials;
        store.reset(encoder, &slots)
    }

    /// The initial value of a program's slot in the current instance, with the addresses that its pointers have there.
    fn initial_value(&mut self, encoder: &mut Encoder, id: u64, index: usize) -> Result<Initial> {
        let recipe = self.stores.programs.get_mut(&id);
        let recipe = recipe.expect("a program is added before its stores");
        let mut bytes = recipe.initials[index].clone();
        let relocations = recipe.relocations[index].clone();
        if let Some((tables, _)) = recipe.label.tables
            && tables.is_common
            && tables.index == index
        {
            // Only the first instance needs common tables, and they may be too large to keep twice.
            recipe.initials[index] = Arc::default();
            recipe.relocations[index] = Vec::new();
        }
        for (at_bytes, target) in relocations {
            let start = self.address(encoder, target)?.unwrap_or_default();
            let pointer = &mut Arc::make_mut(&mut bytes)[at_bytes..][..size_of::<u64>()];
            let offset_bytes: u64 = bytemuck::pod_read_unaligned(pointer);
            pointer.copy_from_slice(&start.wrapping_add(offset_bytes).to_ne_bytes());
        }
        Ok(Initial::Leading(bytes))
    }
}
