//! The symbols that a program's source declares.

use std::sync::{Arc, Weak};

use symbols_source::{ProgramSlot, Slot};

use super::registry::registry;
use crate::driver::Postponement;
use crate::queue::unique_id;
use crate::store::{Address, Initial, StorageLock};

/// A program's own slots. Their values are in the runtime's storage for as long as this lives.
pub struct Globals {
    pub id: u64,
    slots: Vec<Slot>,
    storage: Weak<StorageLock>,
}

impl Globals {
    pub fn new(storage: &Arc<StorageLock>, own: Vec<ProgramSlot>) -> Arc<Self> {
        let (slots, initials): (Vec<_>, Vec<_>) =
            own.into_iter().map(|own| (own.slot, Initial::Leading(Arc::new(own.initial)))).unzip();
        let globals = Self { id: unique_id(), slots: slots.clone(), storage: Arc::downgrade(storage) };
        storage.lock().borrow_mut().stores.add_program(globals.id, slots, initials);
        Arc::new(globals)
    }

    /// A program numbers its slots after Rust's.
    pub fn slot(&self, index: usize) -> (Address, &Slot) {
        let rust = &registry().catalog.slots;
        match index.checked_sub(rust.len()) {
            Some(own) => (Address { program: Some(self.id), index: own }, &self.slots[own]),
            None => (Address { program: None, index }, &rust[index]),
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
