//! The symbols that a program's source declares.

use std::sync::{Arc, Weak};

use symbols_source::{ProgramSlot, Relocation, Slot};
use xxhash_rust::xxh3::xxh3_64;

use super::registry::registry;
use crate::driver::Postponement;
use crate::queue::unique_id;
use crate::store::{Address, Label, Recipe, StorageLock};

/// A program's own slots. Their values are in the runtime's storage for as long as this lives.
pub struct Globals {
    pub id: u64,
    slots: Arc<[Slot]>,
    /// Which of `slots` holds the lifted tables, if they point to nothing else and so serve every instance.
    common: Option<usize>,
    storage: Weak<StorageLock>,
}

impl Globals {
    /// The symbols have no values until the storage is given their [`recipe`](Self::recipe).
    pub fn new(storage: &Arc<StorageLock>, own: &[ProgramSlot]) -> Arc<Self> {
        let first = registry().catalog.slots.len();
        let points_only_to_itself = |index: usize| {
            own[index]
                .relocations
                .iter()
                .all(|it| it.target == first + index)
        };
        let common =
            (0..own.len()).find(|&index| !own[index].is_visible && points_only_to_itself(index));
        Arc::new(Self {
            id: unique_id(),
            slots: own.iter().map(|own| own.slot.clone()).collect(),
            common,
            storage: Arc::downgrade(storage),
        })
    }

    /// `name` and `identity` are for its [`Label`]. `is_pointed_to` says whether stored pointers can lead to its tables.
    pub fn recipe(
        &self,
        own: Vec<ProgramSlot>,
        name: &str,
        identity: u64,
        is_pointed_to: bool,
    ) -> Recipe {
        let tables = own.iter().position(|own| !own.is_visible).map(|index| {
            let checksum = if is_pointed_to {
                xxh3_64(&own[index].initial)
            } else {
                0
            };
            (self.own_address(index), checksum)
        });
        let relocate =
            |&Relocation { at_bytes, target }: &Relocation| (at_bytes, self.slot(target).0);
        Recipe {
            slots: self.slots.clone(),
            relocations: own
                .iter()
                .map(|own| own.relocations.iter().map(relocate).collect())
                .collect(),
            initials: own.into_iter().map(|own| Arc::new(own.initial)).collect(),
            label: Label {
                name: name.to_owned(),
                identity,
                tables,
            },
        }
    }

    /// The slot with this number in the program's translation, which numbers the program's own slots after Rust's.
    #[inline]
    pub fn slot(&self, index: usize) -> (Address, &Slot) {
        let rust = &registry().catalog.slots;
        match index.checked_sub(rust.len()) {
            Some(own) => (self.own_address(own), &self.slots[own]),
            None => (Address::in_rust(index), &rust[index]),
        }
    }

    #[inline]
    fn own_address(&self, index: usize) -> Address {
        Address {
            program: Some(self.id),
            index,
            is_common: self.common == Some(index),
        }
    }
}

impl Drop for Globals {
    fn drop(&mut self) {
        let _releases = Postponement::begin();
        if let Some(storage) = self.storage.upgrade() {
            storage.lock().borrow_mut().stores.remove_program(self.id);
        }
    }
}
