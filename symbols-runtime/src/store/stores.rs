//! All of a runtime's values: a store of Rust's symbols and one of each program's, for each of its instances.

use std::collections::BTreeMap;
use std::sync::Arc;

use symbols_source::Slot;

use super::initial::Initial;
use super::keys::{Address, InstanceId, StoreKey};
use super::values::Store;
use crate::Result;
use crate::queue::Encoder;

/// What it takes to give an instance a program's symbols.
pub struct Recipe {
    pub slots: Arc<[Slot]>,
    /// Each slot's initial bytes, in which a pointer holds only its offset.
    pub initials: Vec<Arc<Vec<u8>>>,
    /// For each slot: where its pointers are, and the slots whose addresses are added to them.
    pub relocations: Vec<Vec<(usize, Address)>>,
    pub label: Label,
}

/// What a snapshot knows a program by.
#[cfg_attr(not(feature = "snapshots"), expect(dead_code))]
pub struct Label {
    /// The name of the program's main file.
    pub name: String,
    /// A hash of that file and the options.
    pub identity: u64,
    /// The slot of its lifted tables, which is no symbol, with a hash of their bytes.
    pub tables: Option<(Address, u64)>,
}

pub struct Stores {
    /// The instance that the call at hand is for.
    pub current: InstanceId,
    /// The store of [`StoreKey::FIRST`], which most calls are for.
    first: Store,
    pub(super) others: BTreeMap<StoreKey, Store>,
    pub(super) instances: Vec<InstanceId>,
    rust_slots: &'static [Slot],
    /// The keys are the programs' ids, which are in the order of their builds.
    pub programs: BTreeMap<u64, Recipe>,
}

impl Stores {
    pub(super) fn new(rust_slots: &'static [Slot], initials: Arc<[Initial]>) -> Self {
        Self {
            current: InstanceId::FIRST,
            first: Store::new(rust_slots, initials),
            others: BTreeMap::new(),
            instances: vec![InstanceId::FIRST],
            rust_slots,
            programs: BTreeMap::new(),
        }
    }

    /// Adds an instance that has only Rust's symbols so far.
    pub(super) fn add_instance(&mut self, instance: InstanceId) {
        self.instances.push(instance);
        let key = StoreKey {
            instance,
            program: None,
        };
        let store = Store::new(self.rust_slots, self.first.initials.clone());
        self.others.insert(key, store);
    }

    /// The key of Rust's store or a program's, in the current instance.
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

    /// The store that holds a slot.
    #[inline]
    pub fn of(&mut self, address: Address) -> Option<&mut Store> {
        let instance = if address.is_common {
            InstanceId::FIRST
        } else {
            self.current
        };
        self.at(StoreKey {
            instance,
            program: address.program,
        })
    }

    /// The stores of all instances.
    #[inline]
    pub fn all(&mut self) -> impl Iterator<Item = (StoreKey, &mut Store)> {
        std::iter::once((StoreKey::FIRST, &mut self.first))
            .chain(self.others.iter_mut().map(|(&key, store)| (key, store)))
    }

    pub fn remove_program(&mut self, id: u64) {
        self.programs.remove(&id);
        let program = Some(id);
        for &instance in &self.instances {
            self.others.remove(&StoreKey { instance, program });
        }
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
        if let Some(store) = self.get(None) {
            store.reset(encoder, rust_slots)?;
        }
        for (&id, recipe) in &self.programs {
            let key = self.key(Some(id));
            if let Some(store) = self.others.get_mut(&key) {
                store.reset(encoder, &recipe.slots)?;
            }
        }
        Ok(())
    }
}
