//! The first step of a restore. It checks everything and makes whatever memory is needed, and changes no symbol.

use std::collections::HashSet;
use std::sync::Arc;

use symbols_source::Slot;
use symbols_source::layout::Type;

use super::homes::{Chooser, Home, Matched};
use super::manifest::{self, Entry, Kind, Target, Value};
use super::matching::{self, Matches};
use super::{Bytes, Snapshot};
use crate::driver::Format;
use crate::queue::{Encoder, SamplerObject};
use crate::store::Storage;
use crate::{Error, Result};

pub struct Plan<'a> {
    pub snapshot: &'a Snapshot,
    matches: Matches,
    /// For each block, the numbers of the entries that have it.
    users: Vec<Vec<usize>>,
    /// Where each block goes.
    pub homes: Vec<Home>,
    /// Each block's bytes, with its pointers as this runtime has them.
    pub contents: Vec<Bytes>,
}

impl<'a> Plan<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<Self> {
        let mut plan = Self {
            snapshot,
            matches: matching::find(&snapshot.manifest, &storage.stores.programs)?,
            users: vec![Vec::new(); snapshot.blocks.len()],
            homes: Vec::new(),
            contents: snapshot.blocks.clone(),
        };
        for (number, entry) in snapshot.manifest.symbols.iter().enumerate() {
            let Some((_, slot)) = &plan.matches.slots[number] else {
                continue;
            };
            if !fits(entry, slot, snapshot.block_of(entry)) {
                return Err(entry.corrupt());
            }
            if let Some(block) = entry.value.block() {
                plan.users[block].push(number);
            }
        }
        for block in 0..snapshot.blocks.len() {
            let home = plan.choose_home(block, storage, encoder)?;
            plan.homes.push(home);
        }
        let mut addresses = vec![None; snapshot.manifest.targets.len()];
        for block in 0..snapshot.blocks.len() {
            plan.relocate(block, &mut addresses, storage, encoder)?;
        }
        Ok(plan)
    }

    /// Each entry that has a slot.
    pub fn all_entries(&self) -> impl Iterator<Item = Matched<'_>> {
        (0..self.matches.slots.len()).filter_map(|number| self.matched(number))
    }

    /// Returns `None` if the entry has been forgotten.
    fn matched(&self, number: usize) -> Option<Matched<'_>> {
        let (address, slot) = self.matches.slots[number].as_ref()?;
        Some(Matched {
            entry: &self.snapshot.manifest.symbols[number],
            address: *address,
            slot,
        })
    }

    fn users_of(&self, block: usize) -> impl Iterator<Item = Matched<'_>> {
        self.users[block]
            .iter()
            .filter_map(|&number| self.matched(number))
    }

    fn choose_home(&self, block: usize, storage: &mut Storage, encoder: &Encoder) -> Result<Home> {
        let users: Vec<_> = self.users_of(block).collect();
        let chooser = Chooser {
            snapshot: self.snapshot,
            block,
            users: &users,
            taken: &self.homes,
            context: encoder.context,
        };
        let name = &self.snapshot.manifest.blocks[block].tensor;
        chooser
            .choose(storage)
            .map_err(|error| error.context(format_args!("`{name}`")))
    }

    /// Makes the block's pointers this runtime's. `addresses` has those of the targets that have been needed so far.
    fn relocate(
        &mut self,
        block: usize,
        addresses: &mut [Option<u64>],
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<()> {
        let saved = self.snapshot.blocks[block].as_ref();
        // Most blocks hold no pointers, and are not copied.
        let mut copy = None;
        // Symbols that share a block can share a pointer too.
        let mut done = HashSet::new();
        for Matched { entry, slot, .. } in self.users_of(block) {
            if !slot.ty.holds_pointer() {
                continue;
            }
            for at_bytes in manifest::pointer_offsets(slot, &entry.value, saved) {
                if !done.insert(at_bytes) {
                    continue;
                }
                let bytes = at_bytes..at_bytes + size_of::<u64>();
                let bits = bytemuck::pod_read_unaligned(&saved[bytes.clone()]);
                let pointer =
                    manifest::read_pointer(bits).filter(|&(target, _)| target < addresses.len());
                let (target, offset_bytes) = pointer.ok_or_else(|| entry.corrupt())?;
                let start = match addresses[target] {
                    Some(start) => start,
                    None => self
                        .address(self.snapshot.manifest.targets[target], storage, encoder)
                        .map_err(|error| {
                            error.context(format_args!("`{}` holds a pointer", entry.name))
                        })?,
                };
                addresses[target] = Some(start);
                let copy = copy.get_or_insert_with(|| saved.to_vec());
                copy[bytes].copy_from_slice(&(start + offset_bytes).to_ne_bytes());
            }
        }
        if let Some(copy) = copy {
            self.contents[block] = Bytes {
                whole: Arc::new(copy),
                range: 0..saved.len(),
            };
        }
        Ok(())
    }

    /// What memory will hold for a pointer to a target's first byte.
    fn address(&self, target: Target, storage: &mut Storage, encoder: &mut Encoder) -> Result<u64> {
        match target {
            Target::Symbol(number) => self.symbol_address(number, storage, encoder),
            Target::Between(ending, starting) => {
                self.boundary_address(ending, starting, storage, encoder)
            }
            Target::Tables { program, checksum } => {
                self.tables_address(program, checksum, storage, encoder)
            }
        }
    }

    fn symbol_address(
        &self,
        number: usize,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<u64> {
        let Some(Matched { entry, address, .. }) = self.matched(number) else {
            let name = &self.snapshot.manifest.symbols[number].name;
            return Err(Error::invalid(format!(
                "it leads to `{name}`, which has been forgotten"
            )));
        };
        let in_block_bytes = match &entry.value {
            Value::Buffer { bytes, .. } => bytes.start,
            _ => 0,
        };
        match entry.value.block().map(|block| &self.homes[block]) {
            Some(Home::Memory(view)) => storage
                .regions
                .address(&view.allocation, view.bytes.start + in_block_bytes),
            Some(Home::None) => storage
                .address(encoder, address)?
                .ok_or_else(|| entry.corrupt()),
            _ => Err(entry.corrupt()),
        }
    }

    /// The address at which one symbol ends and the next starts, if they are still neighbours.
    fn boundary_address(
        &self,
        ending: usize,
        starting: usize,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<u64> {
        let symbols = &self.snapshot.manifest.symbols;
        let block_bytes = self.snapshot.block_of(&symbols[ending]).len();
        let size_bytes = symbols[ending].value.elements(block_bytes, 1).len();
        let end = self.symbol_address(ending, storage, encoder)? + size_bytes as u64;
        let start = self.symbol_address(starting, storage, encoder)?;
        if end != start {
            return Err(Error::invalid(format!(
                "it leads to the end of `{}` or to the start of `{}`, which are no longer one place",
                symbols[ending].name, symbols[starting].name
            )));
        }
        Ok(start)
    }

    fn tables_address(
        &self,
        program: usize,
        checksum: u64,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<u64> {
        if let Some(id) = self.matches.programs.get(&program)
            && let Some((tables, own_checksum)) = storage.stores.programs[id].label.tables
            && own_checksum == checksum
            && let Some(address) = storage.address(encoder, tables)?
        {
            return Ok(address);
        }
        let name = &self.snapshot.manifest.programs[program].name;
        Err(Error::invalid(format!(
            "it leads into the constant tables of `{name}`, and no live program has the same ones"
        )))
    }

    /// Makes a sampler for each entry that has one, in the order of the entries.
    pub fn samplers(&self, encoder: &Encoder) -> Result<Vec<Arc<SamplerObject>>> {
        let mut samplers = Vec::new();
        for Matched { entry, .. } in self.all_entries() {
            if let Value::Sampler(settings) = entry.value {
                samplers.push(Arc::new(SamplerObject {
                    handle: encoder.context.sampler(settings)?,
                    context: encoder.context.clone(),
                }));
            }
        }
        Ok(samplers)
    }
}

/// Whether a value and the bytes of its block are what a slot of the entry's type can have. A file can say anything.
fn fits(entry: &Entry, slot: &Slot, block: &[u8]) -> bool {
    let fixed_bytes = slot.ty.size_bytes();
    let element_bytes = entry.shape.element().size_bytes().unwrap_or(1).max(1);
    let has_size = |size_bytes: usize| match fixed_bytes {
        Some(fixed_bytes) => size_bytes == fixed_bytes,
        None => size_bytes.is_multiple_of(element_bytes),
    };
    match (entry.kind, &entry.value) {
        (_, Value::Unset) => fixed_bytes.is_none(),
        (Kind::Value | Kind::Slice, &Value::Zeros { size_bytes }) => has_size(size_bytes),
        (Kind::Value | Kind::Slice, Value::Bytes { rows: 0, .. }) => has_size(block.len()),
        (Kind::Ragged, &Value::Bytes { rows, .. }) => {
            has_size(block.len()) && rows < block.len() / size_of::<u64>()
        }
        (Kind::Buffer, Value::Buffer { bytes, .. }) => block
            .get(bytes.clone())
            .is_some_and(|own| has_size(own.len())),
        (Kind::Image([order, channel]), Value::Image { size, .. }) => {
            let axes = match slot.ty {
                Type::Image(Some(dimensions)) => dimensions.axes(),
                _ => 0,
            };
            let pixel_bytes = Format { order, channel }.size_bytes();
            let size_bytes = size
                .iter()
                .copied()
                .try_fold(pixel_bytes, usize::checked_mul);
            size_bytes == Some(block.len()) && size[axes..].iter().all(|&side| side == 1)
        }
        (Kind::Sampler, Value::Sampler(_)) => true,
        (
            Kind::PerGroup | Kind::PerItem,
            &Value::Scratch {
                value_bytes, count, ..
            },
        ) => has_size(value_bytes) && value_bytes.checked_mul(count) == Some(block.len()),
        _ => false,
    }
}
