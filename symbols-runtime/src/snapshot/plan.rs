//! The first step of a restore. It checks everything and makes whatever memory is needed, and changes no symbol.

use std::collections::HashSet;
use std::sync::Arc;

use symbols_source::Slot;
use symbols_source::layout::Type;

use super::manifest::{self, Entry, Kind, Target, Value};
use super::matching::{self, Matches};
use super::{Bytes, Snapshot};
use crate::driver::Format;
use crate::heap::{Allocation, View};
use crate::queue::{Encoder, ImageObject, SamplerObject, overlap};
use crate::store::{Address, Cell, Object, Storage};
use crate::{Error, ErrorKind, Result};

/// Where a block goes.
pub enum Home {
    /// Its symbol is small, or has been forgotten.
    Apart,
    Memory(View),
    Image(ImageObject),
}

pub struct Plan<'a> {
    pub snapshot: &'a Snapshot,
    matches: Matches,
    /// The entries that have each block. The rest is by block too.
    users: Vec<Vec<usize>>,
    pub homes: Vec<Home>,
    /// With their pointers as this runtime has them.
    pub contents: Vec<Bytes>,
}

fn cell(storage: &mut Storage, address: Address) -> &mut Cell {
    &mut storage
        .stores
        .of(address)
        .expect("the slot was found in this call")
        .cells[address.index]
}

fn unsound(entry: &Entry) -> Error {
    Error::new(
        ErrorKind::InvalidData,
        format!(
            "the file is corrupt: what it has for `{}` does not fit its type",
            entry.name
        ),
    )
}

impl<'a> Plan<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<Self> {
        let matches = matching::find(&snapshot.manifest, &storage.stores.programs)?;
        let users = vec![Vec::new(); snapshot.blocks.len()];
        let mut plan = Self {
            snapshot,
            matches,
            users,
            homes: Vec::new(),
            contents: snapshot.blocks.clone(),
        };
        for (number, entry) in snapshot.manifest.symbols.iter().enumerate() {
            let Some((_, slot)) = &plan.matches.slots[number] else {
                continue;
            };
            let bytes = entry
                .value
                .block()
                .map(|block| snapshot.blocks[block].as_ref());
            fits(entry, slot, bytes.unwrap_or_default())
                .then_some(())
                .ok_or_else(|| unsound(entry))?;
            entry
                .value
                .block()
                .into_iter()
                .for_each(|block| plan.users[block].push(number));
        }
        for block in 0..snapshot.blocks.len() {
            let name = &snapshot.manifest.blocks[block].tensor;
            let home = plan
                .home(block, storage, encoder)
                .map_err(|error| error.context(format_args!("`{name}`")))?;
            plan.homes.push(home);
        }
        let mut addresses = vec![None; snapshot.manifest.targets.len()];
        (0..snapshot.blocks.len())
            .try_for_each(|block| plan.relocate(block, &mut addresses, storage, encoder))?;
        Ok(plan)
    }

    /// Each entry that has a slot.
    pub fn all_entries(&self) -> impl Iterator<Item = (&'a Entry, Address, &Slot)> {
        self.entries(0..self.matches.slots.len())
    }

    /// The same, among those with these numbers.
    fn entries(
        &self,
        numbers: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = (&'a Entry, Address, &Slot)> {
        let found = |number: usize| {
            self.matches.slots[number]
                .as_ref()
                .map(|(address, slot)| (&self.snapshot.manifest.symbols[number], *address, slot))
        };
        numbers.into_iter().filter_map(found)
    }

    fn home(&self, block: usize, storage: &mut Storage, encoder: &Encoder) -> Result<Home> {
        let (size_bytes, users) = (self.contents[block].1.len(), || {
            self.entries(self.users[block].iter().copied())
        });
        let Some((first, address, slot)) = users().next() else {
            return Ok(Home::Apart);
        };
        let is_shareable = |(entry, ..): (&Entry, _, _)| match (&entry.value, &first.value) {
            (Value::Buffer { .. }, Value::Buffer { .. }) => true,
            (Value::Image { size, .. }, Value::Image { size: own, .. }) => {
                (size, entry.kind) == (own, first.kind) && entry.shape == first.shape
            }
            _ => false,
        };
        if !users().skip(1).all(is_shareable) {
            return Err(unsound(first));
        }
        let allocate = |skew_bytes: usize| {
            let allocation = Allocation::allocate(encoder.context, skew_bytes + size_bytes)?;
            Ok(Home::Memory(View {
                allocation,
                bytes: skew_bytes..skew_bytes + size_bytes,
            }))
        };
        match (&first.value, cell(storage, address), first.kind, &slot.ty) {
            (_, Cell::Member(_), ..) => Ok(Home::Apart),
            (_, Cell::Direct(direct), ..) => direct.reusable(size_bytes).map_or_else(
                || allocate(0),
                |allocation| {
                    Ok(Home::Memory(View {
                        allocation,
                        bytes: 0..size_bytes,
                    }))
                },
            ),
            (Value::Buffer { .. }, ..) => self.bound_memory(block, storage).map_or_else(
                || {
                    allocate(
                        self.snapshot.manifest.blocks[block].skew_bytes
                            % manifest::MOST_ALIGN_BYTES,
                    )
                },
                |view| Ok(Home::Memory(view)),
            ),
            (
                &Value::Image { size, order, .. },
                _,
                Kind::Image([own, channel]),
                &Type::Image(Some(dimensions)),
            ) => {
                let format = Format {
                    order: own,
                    channel,
                }
                .in_order(order)
                .ok_or_else(|| unsound(first))?;
                let is_taken = |image: &ImageObject| {
                    self.homes
                        .iter()
                        .any(|home| matches!(home, Home::Image(other) if Arc::ptr_eq(&other.memory, &image.memory)))
                };
                let bound = users().find_map(|(_, address, _)| match cell(storage, address) {
                    Cell::Bound(Some(Object::Image(image)))
                        if (image.size, image.format) == (size, format) && !is_taken(image) =>
                    {
                        Some(image.clone())
                    }
                    _ => None,
                });
                bound
                    .map_or_else(
                        || {
                            ImageObject::allocate(
                                encoder.context,
                                dimensions,
                                &size[..dimensions.axes()],
                                format,
                            )
                        },
                        Ok,
                    )
                    .map(Home::Image)
            }
            _ => allocate(0),
        }
    }

    /// The memory that a block's symbols are bound to now, if they lie in it as they do in the block, and no other block
    /// has taken it.
    fn bound_memory(&self, block: usize, storage: &mut Storage) -> Option<View> {
        let size_bytes = self.contents[block].1.len();
        let mut wholes =
            self.entries(self.users[block].iter().copied())
                .map(|(entry, address, _)| {
                    let (Value::Buffer { bytes, .. }, Cell::Bound(Some(Object::Buffer(view)))) =
                        (&entry.value, cell(storage, address))
                    else {
                        return None;
                    };
                    let start = view
                        .bytes
                        .start
                        .checked_sub(bytes.start)
                        .filter(|_| view.bytes.len() == bytes.len())?;
                    Some(View {
                        allocation: view.allocation.clone(),
                        bytes: start..start + size_bytes,
                    })
                });
        let whole = wholes.next()??;
        let is_same = |other: Option<View>| {
            other.is_some_and(|it| {
                Arc::ptr_eq(&it.allocation, &whole.allocation) && it.bytes == whole.bytes
            })
        };
        let overlaps = |home: &Home| {
            matches!(home, Home::Memory(other) if Arc::ptr_eq(&other.allocation, &whole.allocation)
                && overlap(&other.bytes, &whole.bytes))
        };
        // A forgotten symbol's bytes would go where nothing says that they belong.
        let is_complete = self
            .snapshot
            .manifest
            .symbols
            .iter()
            .all(|entry| !entry.is_forgotten || entry.value.block() != Some(block));
        (wholes.all(is_same)
            && is_complete
            && whole.bytes.end <= whole.allocation.size_bytes
            && !self.homes.iter().any(overlaps))
        .then_some(whole)
    }

    /// Makes the block's pointers this runtime's. `addresses` has those of the targets that have been needed so far.
    fn relocate(
        &mut self,
        block: usize,
        addresses: &mut [Option<u64>],
        storage: &mut Storage,
        encoder: &mut Encoder,
    ) -> Result<()> {
        let (saved, mut done, mut copy) = (
            self.snapshot.blocks[block].as_ref(),
            HashSet::new(),
            Vec::new(),
        );
        for (entry, _, slot) in self
            .entries(self.users[block].iter().copied())
            .filter(|(.., slot)| slot.ty.holds_pointer())
        {
            for at_bytes in manifest::pointer_offsets(slot, &entry.value, saved)
                .into_iter()
                .filter(|&at| done.insert(at))
            {
                let bytes = at_bytes..at_bytes + size_of::<u64>();
                let pointer =
                    manifest::read_pointer(bytemuck::pod_read_unaligned(&saved[bytes.clone()]));
                let (target, offset_bytes) = pointer
                    .filter(|&(target, _)| target < addresses.len())
                    .ok_or_else(|| unsound(entry))?;
                let start = match addresses[target] {
                    Some(start) => start,
                    None => {
                        let start =
                            self.address(self.snapshot.manifest.targets[target], storage, encoder);
                        *addresses[target].insert(start.map_err(|error| {
                            error.context(format_args!("`{}` holds a pointer", entry.name))
                        })?)
                    }
                };
                if copy.is_empty() {
                    copy = saved.to_vec();
                }
                copy[bytes].copy_from_slice(&(start + offset_bytes).to_ne_bytes());
            }
        }
        if !copy.is_empty() {
            self.contents[block] = Bytes(Arc::new(copy), 0..saved.len());
        }
        Ok(())
    }

    /// What memory will hold for a pointer to a target's first byte.
    fn address(&self, target: Target, storage: &mut Storage, encoder: &mut Encoder) -> Result<u64> {
        let symbols = &self.snapshot.manifest.symbols;
        match target {
            Target::Symbol(number) => {
                let entry = &symbols[number];
                let forgotten = || {
                    Error::invalid(format!(
                        "it leads to `{}`, which has been forgotten",
                        entry.name
                    ))
                };
                let (_, address, _) = self.entries([number]).next().ok_or_else(forgotten)?;
                let start_bytes = if let Value::Buffer { bytes, .. } = &entry.value {
                    bytes.start
                } else {
                    0
                };
                match entry.value.block().map(|block| &self.homes[block]) {
                    Some(Home::Memory(view)) => storage
                        .regions
                        .address(&view.allocation, view.bytes.start + start_bytes),
                    Some(Home::Apart) => storage
                        .address(encoder, address)?
                        .ok_or_else(|| unsound(entry)),
                    _ => Err(unsound(entry)),
                }
            }
            Target::Between(ending, starting) => {
                let (entry, [end, start]) = (
                    &symbols[ending],
                    [ending, starting].map(|it| self.address(Target::Symbol(it), storage, encoder)),
                );
                let size_bytes = entry.value.block().map_or(0, |block| {
                    entry.value.elements(self.contents[block].1.len(), 1).len()
                });
                let (end, start) = (end? + size_bytes as u64, start?);
                (end == start).then_some(start).ok_or_else(|| {
                    let (ending, starting) = (&entry.name, &symbols[starting].name);
                    Error::invalid(format!("it leads to the end of `{ending}` or to the start of `{starting}`, which are no longer one place"))
                })
            }
            Target::Tables { program, checksum } => {
                let live = self
                    .matches
                    .programs
                    .get(&program)
                    .and_then(|id| storage.stores.programs[id].label.tables);
                let address = live
                    .filter(|&(_, own)| own == checksum)
                    .map(|(address, _)| storage.address(encoder, address))
                    .transpose()?;
                address.flatten().ok_or_else(|| {
                    let name = &self.snapshot.manifest.programs[program].name;
                    Error::invalid(format!(
                        "it leads into the constant tables of `{name}`, and no live program has the same ones"
                    ))
                })
            }
        }
    }

    /// In the order of the entries.
    pub fn samplers(&self, encoder: &Encoder) -> Result<Vec<Arc<SamplerObject>>> {
        let settings = self.all_entries().filter_map(|(entry, ..)| {
            if let Value::Sampler(settings) = entry.value {
                Some(settings)
            } else {
                None
            }
        });
        let context = encoder.context;
        settings
            .map(|settings| {
                Ok(Arc::new(SamplerObject {
                    handle: context.sampler(settings)?,
                    context: context.clone(),
                }))
            })
            .collect()
    }
}

/// Whether a value and the bytes of its block are what a slot of the entry's type can have. A file can say anything.
fn fits(entry: &Entry, slot: &Slot, block: &[u8]) -> bool {
    let (fixed_bytes, element_bytes) = (
        slot.ty.size_bytes(),
        entry.shape.element().size_bytes().unwrap_or(1).max(1),
    );
    let has_size = |size_bytes: usize| {
        fixed_bytes.map_or(size_bytes.is_multiple_of(element_bytes), |fixed| {
            fixed == size_bytes
        })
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
            let axes = if let Type::Image(Some(dimensions)) = slot.ty {
                dimensions.axes()
            } else {
                0
            };
            let size_bytes = size
                .iter()
                .try_fold(Format { order, channel }.size_bytes(), |bytes, &side| {
                    bytes.checked_mul(side)
                });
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
