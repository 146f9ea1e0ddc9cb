//! All of a runtime's values: a store of Rust's symbols and one of each program's, for each of its instances.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::ReentrantMutex;
use symbols_source::Slot;

use super::initial::Initial;
use super::utility::Utility;
use super::values::{Cell, Object, Store};
use crate::Result;
use crate::driver::Context;
use crate::heap::Regions;
use crate::queue::{Encoder, Memory, Ticket, unique_id};

/// Which instance of a runtime.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstanceId(u64);

impl InstanceId {
    /// The one that a runtime starts with, and has until its end.
    pub const FIRST: Self = Self(0);

    /// One that no instance has had.
    pub fn unique() -> Self {
        Self(1 + unique_id())
    }
}

/// Where a slot's value is kept, in whichever instance a call is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// The id of the program that declares it. `None` for Rust's.
    pub program: Option<u64>,
    pub index: usize,
    /// Whether all instances share the first one's value. That is only for lifted tables that point to nothing else.
    pub is_common: bool,
}

impl Address {
    #[inline]
    pub fn in_rust(index: usize) -> Self {
        Self {
            program: None,
            index,
            is_common: false,
        }
    }
}

/// Which store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoreKey {
    pub instance: InstanceId,
    pub program: Option<u64>,
}

impl StoreKey {
    /// Its struct of small symbols is the first region.
    pub const FIRST: Self = Self {
        instance: InstanceId::FIRST,
        program: None,
    };
}

/// What it takes to give an instance a program's symbols.
pub struct Recipe {
    pub slots: Arc<[Slot]>,
    /// Those of each slot, without their pointers.
    pub initials: Vec<Arc<Vec<u8>>>,
    /// For each slot: where its pointers are, and the slots whose addresses are added to them.
    pub relocations: Vec<Vec<(usize, Address)>>,
    pub label: Label,
}

/// What a snapshot knows a program by.
#[cfg_attr(not(feature = "snapshots"), expect(dead_code))]
pub struct Label {
    /// That of its main file.
    pub name: String,
    /// A hash of that file and the options.
    pub identity: u64,
    /// The slot of its lifted tables, which is no symbol, with a hash of their bytes.
    pub tables: Option<(Address, u64)>,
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

pub struct Stores {
    /// The instance that the call at hand is for.
    pub current: InstanceId,
    first: Store,
    others: BTreeMap<StoreKey, Store>,
    instances: Vec<InstanceId>,
    rust_slots: &'static [Slot],
    /// By id, which is in the order of their builds.
    pub programs: BTreeMap<u64, Recipe>,
}

impl Storage {
    /// Takes Rust's slots, and an initial value for each.
    pub fn new(
        slots: &'static [Slot],
        initials: Arc<[Initial]>,
        scatters_after: Option<usize>,
        regions: Regions,
    ) -> Self {
        let stores = Stores {
            current: InstanceId::FIRST,
            first: Store::new(slots, initials),
            others: BTreeMap::new(),
            instances: vec![InstanceId::FIRST],
            rust_slots: slots,
            programs: BTreeMap::new(),
        };
        Self {
            stores,
            regions,
            utility: Utility::new(scatters_after),
            placeholder: None,
            deferred: None,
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
        self.stores
            .instances
            .clone()
            .into_iter()
            .try_for_each(|instance| self.open(encoder, instance, id))
    }

    /// Gives the instance every symbol. If this fails, it must be removed.
    pub fn add_instance(&mut self, encoder: &mut Encoder, instance: InstanceId) -> Result<()> {
        let stores = &mut self.stores;
        stores.instances.push(instance);
        stores.others.insert(
            StoreKey {
                instance,
                program: None,
            },
            Store::new(stores.rust_slots, stores.first.initials.clone()),
        );
        let programs: Vec<_> = stores.programs.keys().copied().collect();
        programs
            .into_iter()
            .try_for_each(|id| self.open(encoder, instance, id))
    }

    /// The slots are zeros at first, so that their addresses can be taken for the pointers among their initial values.
    fn open(&mut self, encoder: &mut Encoder, instance: InstanceId, id: u64) -> Result<()> {
        self.stores.current = instance;
        let (key, Recipe { slots, label, .. }) =
            (self.stores.key(Some(id)), &self.stores.programs[&id]);
        let (slots, common) = (
            slots.clone(),
            label
                .tables
                .map(|(address, _)| address)
                .filter(|it| it.is_common),
        );
        let mut initials = vec![Initial::Zero; slots.len()];
        self.stores
            .others
            .insert(key, Store::new(&slots, initials.clone().into()));
        for (index, initial) in initials.iter_mut().enumerate() {
            let Some(recipe) = self.stores.programs.get_mut(&id) else {
                break;
            };
            // Only the first instance needs common tables, and they may be too large to keep twice.
            let (mut bytes, relocations) = match common.is_some_and(|it| it.index == index) {
                true => (
                    std::mem::take(&mut recipe.initials[index]),
                    std::mem::take(&mut recipe.relocations[index]),
                ),
                false => (
                    recipe.initials[index].clone(),
                    recipe.relocations[index].clone(),
                ),
            };
            for (at_bytes, target) in relocations {
                let start = self.address(encoder, target)?.unwrap_or_default();
                let bytes = &mut Arc::make_mut(&mut bytes)[at_bytes..][..size_of::<u64>()];
                bytes.copy_from_slice(
                    &start
                        .wrapping_add(bytemuck::pod_read_unaligned(bytes))
                        .to_ne_bytes(),
                );
            }
            *initial = Initial::Leading(bytes);
        }
        let Some(store) = self.stores.at(key) else {
            return Ok(());
        };
        store.initials = initials.into();
        store.reset(encoder, &slots)
    }
}

impl Stores {
    /// That of Rust's symbols or a program's, in the current instance.
    #[inline]
    pub fn key(&self, program: Option<u64>) -> StoreKey {
        StoreKey {
            instance: self.current,
            program,
        }
    }

    /// `None` for a program of another runtime.
    #[inline]
    pub fn at(&mut self, key: StoreKey) -> Option<&mut Store> {
        if key == StoreKey::FIRST {
            Some(&mut self.first)
        } else {
            self.others.get_mut(&key)
        }
    }

    #[inline]
    pub fn get(&mut self, program: Option<u64>) -> Option<&mut Store> {
        self.at(self.key(program))
    }

    /// The one that holds a slot.
    #[inline]
    pub fn of(
        &mut self,
        Address {
            program, is_common, ..
        }: Address,
    ) -> Option<&mut Store> {
        self.at(StoreKey {
            instance: if is_common {
                InstanceId::FIRST
            } else {
                self.current
            },
            program,
        })
    }

    /// Those of all instances.
    #[inline]
    pub fn all(&mut self) -> impl Iterator<Item = (StoreKey, &mut Store)> {
        std::iter::once((StoreKey::FIRST, &mut self.first))
            .chain(self.others.iter_mut().map(|(&key, store)| (key, store)))
    }

    pub fn remove_program(&mut self, id: u64) {
        self.programs.remove(&id);
        self.instances.iter().for_each(|&instance| {
            _ = self.others.remove(&StoreKey {
                instance,
                program: Some(id),
            })
        });
    }

    pub fn remove_instance(&mut self, instance: InstanceId) {
        self.instances.retain(|&other| other != instance);
        for program in self.programs.keys().copied().map(Some).chain([None]) {
            self.others.remove(&StoreKey { instance, program });
        }
    }

    /// Resets the current instance.
    pub fn reset(&mut self, encoder: &mut Encoder) -> Result<()> {
        let rust_slots = self.rust_slots;
        self.get(None)
            .map_or(Ok(()), |store| store.reset(encoder, rust_slots))?;
        let programs: Vec<_> = self
            .programs
            .iter()
            .map(|(&id, recipe)| (id, recipe.slots.clone()))
            .collect();
        programs.iter().try_for_each(|(id, slots)| {
            self.get(Some(*id))
                .map_or(Ok(()), |store| store.reset(encoder, slots))
        })
    }
}
