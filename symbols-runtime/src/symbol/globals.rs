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
    /// Among those, the lifted tables, if they point to nothing else and so serve every instance.
    common: Option<usize>,
    storage: Weak<StorageLock>,
}

impl Globals {
    /// They have no values until the storage is given their [`recipe`](Self::recipe).
    pub fn new(storage: &Arc<StorageLock>, own: &[ProgramSlot]) -> Arc<Self> {
        let first = registry().catalog.slots.len();
        let is_common = |&index: &usize| {
            !own[index].is_visible
                && own[index]
                    .relocations
                    .iter()
                    .all(|it| it.target == first + index)
        };
        let (slots, common) = (
            own.iter().map(|own| own.slot.clone()).collect(),
            (0..own.len()).find(is_common),
        );
        Arc::new(Self {
            id: unique_id(),
            slots,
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
        let label_tables = |(index, own): (usize, &ProgramSlot)| {
            (
                self.slot(registry().catalog.slots.len() + index).0,
                if is_pointed_to {
                    xxh3_64(&own.initial)
                } else {
                    0
                },
            )
        };
        let tables = own
            .iter()
            .enumerate()
            .find(|(_, own)| !own.is_visible)
            .map(label_tables);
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

    /// A program numbers its slots after Rust's.
    #[inline]
    pub fn slot(&self, index: usize) -> (Address, &Slot) {
        let rust = &registry().catalog.slots;
        match index.checked_sub(rust.len()) {
            Some(own) => (
                Address {
                    program: Some(self.id),
                    index: own,
                    is_common: self.common == Some(own),
                },
                &self.slots[own],
            ),
            None => (Address::in_rust(index), &rust[index]),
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
