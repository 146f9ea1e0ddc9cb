//! The symbols that a program's source declares.

use std::sync::{Arc, Weak};

use symbols_source::{ProgramSlot, Relocation, Slot};

use super::registry::registry;
use crate::Result;
use crate::driver::Postponement;
use crate::queue::{Lane, unique_id};
use crate::store::{Address, Initial, Storage, StorageLock};

/// A program's own slots. Their values are in the runtime's storage for as long as this lives.
pub struct Globals {
    pub id: u64,
    slots: Vec<Slot>,
    storage: Weak<StorageLock>,
}

impl Globals {
    /// Their values are zeros until [`initialize`](Self::initialize).
    pub fn new(storage: &Arc<StorageLock>, own: &[ProgramSlot]) -> Arc<Self> {
        let slots: Vec<_> = own.iter().map(|own| own.slot.clone()).collect();
        let globals = Self { id: unique_id(), slots: slots.clone(), storage: Arc::downgrade(storage) };
        storage.lock().borrow_mut().stores.add_program(globals.id, slots);
        Arc::new(globals)
    }

    /// Completes the pointers in the initial values, and gives the slots those.
    pub fn initialize(&self, storage: &mut Storage, lane: &mut Lane, own: Vec<ProgramSlot>) -> Result<()> {
        let mut initials = Vec::with_capacity(own.len());
        for ProgramSlot { mut initial, relocations, .. } in own {
            for Relocation { at_bytes, target } in relocations {
                let start = storage.address(lane, self.slot(target).0)?.unwrap_or_default();
                let bytes = &mut initial[at_bytes..][..size_of::<u64>()];
                bytes.copy_from_slice(&start.wrapping_add(bytemuck::pod_read_unaligned(bytes)).to_ne_bytes());
            }
            initials.push(Initial::Leading(Arc::new(initial)));
        }
        storage.stores.initialize(lane, self.id, initials)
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
