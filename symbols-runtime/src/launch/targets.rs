//! Finds the memory behind an argument that is a [`Ptr`](crate::Ptr) or a symbol.
//!
//! Such an argument can lead into a struct of small symbols, behind the back of the host's copy. So staged writes to
//! those bytes are sent first, and if the kernel may write through the argument, they are marked as stale.

use std::ops::Range;
use std::sync::Arc;

use symbols_source::{KernelPlan, Passing, Reason};

use crate::heap::Allocation;
use crate::place::{Globals, Place};
use crate::queue::{Encoder, Memory, overlap};
use crate::store::{Address, Cell, Storage, StoreKey};
use crate::{Error, Result};

/// Where an argument leads.
pub struct Target {
    pub memory: Arc<Memory>,
    pub offset_bytes: usize,
    /// What the kernel may use of the memory.
    pub reach: Range<usize>,
}

impl Target {
    /// Both `offset_bytes` and `reach` count from the start of the allocation.
    fn within(allocation: &Allocation, offset_bytes: usize, reach: Range<usize>) -> Self {
        let (memory, in_memory) = allocation.locate(reach.clone());
        Self {
            memory,
            offset_bytes: in_memory.start - reach.start + offset_bytes,
            reach: in_memory,
        }
    }
}

/// Follows one kernel's arguments. A launch calls [`begin`](Self::begin) first, and [`finish`](Self::finish) last.
pub struct Targets {
    copied: Vec<CopiedSymbol>,
    /// What the launch that is being set up may change in the structs of small symbols.
    written: Vec<(StoreKey, Range<usize>)>,
}

/// A small symbol of which the kernel reads a copy, so that it would not see its own write to the original.
struct CopiedSymbol {
    program: Option<u64>,
    bytes: Range<usize>,
    name: String,
}

impl Targets {
    pub fn new(plan: &KernelPlan, globals: &Globals) -> Self {
        let mut copied = Vec::new();
        for used in &plan.uses {
            let (address, slot) = globals.slot(used.slot);
            let is_copied =
                used.reason.passing() == Passing::Value || used.reason == Reason::OwnCopy;
            if is_copied && let Some(bytes) = slot.storage.member() {
                copied.push(CopiedSymbol {
                    program: address.program,
                    bytes,
                    name: slot.name.clone(),
                });
            }
        }
        Self {
            copied,
            written: Vec::new(),
        }
    }

    #[inline]
    pub fn begin(&mut self) {
        self.written.clear();
    }

    /// Whether the arguments so far let the kernel change any of these bytes of a struct of small symbols.
    #[inline]
    pub fn may_write(&self, key: StoreKey, bytes: &Range<usize>) -> bool {
        self.written
            .iter()
            .any(|(owner, reach)| *owner == key && overlap(reach, bytes))
    }

    pub fn of_symbol(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        place: &Place,
        may_write: bool,
    ) -> Result<Target> {
        let (Address { program, index, .. }, bytes) = storage.bytes_in_slot(place)?;
        let store = storage
            .stores
            .get(program)
            .ok_or_else(Error::foreign_stream)?;
        match &mut store.cells[index] {
            Cell::Direct(direct) => Ok(Target::within(
                direct.allocation(encoder)?,
                bytes.start,
                bytes,
            )),
            Cell::Member(own) => {
                let bytes = own.start + bytes.start..own.start + bytes.end;
                let key = storage.stores.key(program);
                self.in_struct(storage, encoder, key, bytes.start, bytes, may_write)
            }
            _ => Err(Error::invalid(format!(
                "`{}` has no bytes of its own",
                place.name()
            ))),
        }
    }

    /// `bits` is the pointer as memory holds it.
    pub fn of_pointer(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bits: u64,
        may_write: bool,
    ) -> Result<Target> {
        let (allocation, offset_bytes) = storage.regions.find(bits).ok_or_else(dangling)?;
        let owner = storage
            .stores
            .all()
            .find(|(_, store)| store.small.is_in(&allocation));
        let Some((key, store)) = owner else {
            return Ok(Target::within(
                &allocation,
                offset_bytes,
                0..allocation.size_bytes,
            ));
        };
        let mut exposed = store.small.exposed().iter();
        let reach = exposed.find(|bytes| (bytes.start..=bytes.end).contains(&offset_bytes));
        let reach = reach.ok_or_else(dangling)?.clone();
        self.in_struct(storage, encoder, key, offset_bytes, reach, may_write)
    }

    /// The target of a pointer into the struct of small symbols of the store `key`.
    fn in_struct(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        key: StoreKey,
        offset_bytes: usize,
        reach: Range<usize>,
        may_write: bool,
    ) -> Result<Target> {
        if may_write {
            // A pointer just past the last symbol in reach belongs to that one.
            let byte = if reach.is_empty() {
                offset_bytes
            } else {
                offset_bytes.min(reach.end - 1)
            };
            self.check_not_copied(storage, key, byte)?;
        }
        let store = storage.stores.at(key).ok_or_else(Error::foreign_stream)?;
        let needed = std::slice::from_ref(&reach);
        let allocation = store
            .small
            .flushed_for(encoder, &mut storage.utility, needed)?;
        let target = Target::within(allocation, offset_bytes, reach.clone());
        if may_write {
            self.written.push((key, reach));
        }
        Ok(target)
    }

    fn check_not_copied(&self, storage: &Storage, key: StoreKey, byte: usize) -> Result<()> {
        for CopiedSymbol {
            program,
            bytes,
            name,
        } in &self.copied
        {
            if storage.stores.key(*program) == key && bytes.contains(&byte) {
                return Err(Error::invalid(format!(
                    "it leads to the `constant` symbol `{name}`, of which the kernel reads a copy; make the parameter point to `const`"
                )));
            }
        }
        Ok(())
    }

    /// Marks what the kernel may change as stale. Call it only when the kernel is about to run.
    #[inline]
    pub fn finish(&mut self, storage: &mut Storage) {
        while let Some((key, bytes)) = self.written.pop() {
            if let Some(store) = storage.stores.at(key) {
                store.small.invalidate(bytes);
            }
        }
    }
}

fn dangling() -> Error {
    Error::invalid(
        "the pointer leads to no live memory of this runtime; its buffer may have been dropped, or it may have \
         been moved past either end",
    )
}
