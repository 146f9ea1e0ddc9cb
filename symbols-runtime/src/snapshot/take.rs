//! Takes a snapshot: lists the slots and starts all reads in one call, and then makes the pointers portable.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use symbols_source::Slot;
use symbols_source::layout::Type;

use super::manifest::{self, Block, Entry, Kind, Manifest, Owner, Program, Target, Value};
use super::pointers::{Landmark, PointerSaver};
use super::shape::Shape;
use super::{Bytes, Snapshot};
use crate::heap::{Allocation, View};
use crate::place::registry;
use crate::queue::{Encoder, ImageObject, Loan, Memory};
use crate::store::{Cell, Direct, Object, Storage};
use crate::{Error, Result, Runtime};

/// What one transfer reads.
enum Source {
    /// The struct of small symbols of Rust or of a program, with its size.
    Small(Option<u64>, usize),
    Memory(Arc<Memory>, Range<usize>),
    Image(ImageObject),
}

/// A snapshot that is being taken.
#[derive(Default)]
struct Survey {
    manifest: Manifest,
    /// The slot of each of the manifest's entries.
    slots: Vec<Slot>,
    /// Where each of the manifest's blocks is read from.
    origins: Vec<Origin>,
    /// The names that blocks have so far.
    tensor_names: HashSet<String>,
    sources: Vec<Source>,
    /// The entries that are bound to buffers, by their numbers. They get their values last.
    views: Vec<(usize, View)>,
    landmarks: Vec<Landmark>,
}

/// Some bytes of one of a survey's sources.
struct Origin {
    source: usize,
    bytes: Range<usize>,
}

/// A stretch of memory that symbols are bound to.
struct Run {
    whole: View,
    /// The number of each such entry, and its bytes in the allocation.
    members: Vec<(usize, Range<usize>)>,
}

pub fn take(runtime: &Runtime) -> Result<Snapshot> {
    let mut survey = Survey::default();
    let mut contents = Vec::new();
    // A loan waits when it is dropped, so even after a failure the loans must outlast the runtime's lock.
    let mut loans = Vec::new();
    runtime
        .ordered(|storage, encoder| survey.start(storage, encoder, &mut contents, &mut loans))?;
    loans.into_iter().try_for_each(Loan::wait)?;
    survey.save_pointers(&mut contents)?;
    let contents: Vec<_> = contents.into_iter().map(Arc::new).collect();
    let block = |origin: Origin| Bytes {
        whole: contents[origin.source].clone(),
        range: origin.bytes,
    };
    Ok(Snapshot {
        manifest: survey.manifest,
        blocks: survey.origins.into_iter().map(block).collect(),
    })
}

impl Source {
    fn size_bytes(&self) -> usize {
        match self {
            Self::Small(_, size_bytes) => *size_bytes,
            Self::Memory(_, bytes) => bytes.len(),
            Self::Image(image) => image.memory.size_bytes,
        }
    }

    fn room(&self) -> Result<Vec<u8>> {
        let no_memory = |()| {
            Error::limit(format!(
                "the host has no memory for {} more bytes",
                self.size_bytes()
            ))
        };
        bytemuck::allocation::try_zeroed_vec(self.size_bytes()).map_err(no_memory)
    }

    fn read<'a>(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        out: &'a mut [u8],
    ) -> Result<Loan<'a>> {
        match self {
            Self::Small(program, size_bytes) => match storage.stores.get(*program) {
                Some(store) => Ok(store.small.read(encoder, 0..*size_bytes, out, None)?.0),
                None => Ok(Loan::default()),
            },
            Self::Memory(memory, bytes) => encoder.read(memory, bytes.start, out),
            Self::Image(image) => encoder.read_image(image, image.whole(), out),
        }
    }
}

impl Survey {
    /// Lists every slot, and starts reading each source into a vector of `contents`.
    fn start<'a>(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        contents: &'a mut Vec<Vec<u8>>,
        loans: &mut Vec<Loan<'a>>,
    ) -> Result<()> {
        let rusts = registry()
            .slots_with_paths()
            .map(|(slot, path)| (slot, Some(Owner::Rust(path.to_owned()))));
        self.list_store(storage, encoder, None, rusts)?;
        for id in Vec::from_iter(storage.stores.programs.keys().copied()) {
            self.list_program(storage, encoder, id)?;
        }
        self.list_buffers();

        *contents = self
            .sources
            .iter()
            .map(Source::room)
            .collect::<Result<_>>()?;
        encoder.transfer_immediately();
        for (source, out) in self.sources.iter().zip(contents) {
            loans.push(source.read(storage, encoder, out)?);
        }
        Ok(())
    }

    fn list_program(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        id: u64,
    ) -> Result<()> {
        let program = self.manifest.programs.len();
        let recipe = &storage.stores.programs[&id];
        self.manifest.programs.push(Program {
            name: recipe.label.name.clone(),
            identity: recipe.label.identity,
        });
        let slots = recipe.slots.clone();
        let tables = recipe.label.tables;
        let tables_index = tables.map(|(address, _)| address.index);
        let owned = slots.iter().enumerate().map(|(index, slot)| {
            let is_symbol = Some(index) != tables_index;
            (slot, is_symbol.then_some(Owner::Program(program)))
        });
        self.list_store(storage, encoder, Some(id), owned)?;
        // The tables are not saved, but pointers can lead to them.
        if let Some((address, checksum)) = tables
            && let Some(store) = storage.stores.of(address)
            && let Cell::Direct(direct) = &store.cells[address.index]
        {
            self.mark(
                direct.address(),
                direct.size_bytes,
                Target::Tables { program, checksum },
                true,
            );
        }
        Ok(())
    }

    /// Adds an entry for each of a store's slots. A slot with no owner is no symbol, and gets none.
    fn list_store<'a>(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        program: Option<u64>,
        slots: impl Iterator<Item = (&'a Slot, Option<Owner>)>,
    ) -> Result<()> {
        let Some(store) = storage.stores.get(program) else {
            return Ok(());
        };
        let small = self.sources.len();
        self.sources
            .push(Source::Small(program, store.small.size_bytes()));
        for ((slot, owner), cell) in slots.zip(&mut store.cells) {
            let Some(owner) = owner else { continue };
            let name = &slot.name;
            let value = match cell {
                Cell::Member(bytes) => {
                    self.mark_next_entry(slot, store.small.address(bytes), bytes.len());
                    Value::Bytes {
                        block: self.add_block(name, small, bytes.clone()),
                        rows: 0,
                    }
                }
                Cell::Direct(direct) => self.direct(slot, direct, encoder)?,
                Cell::Bound(None) => Value::Unset,
                Cell::Bound(Some(Object::Buffer(view))) => {
                    let start = view.allocation.address();
                    let address = start.map(|start| start + view.bytes.start as u64);
                    let number = self.slots.len();
                    self.mark(address, view.bytes.len(), Target::Symbol(number), true);
                    self.views.push((number, view.clone()));
                    Value::Unset
                }
                Cell::Bound(Some(Object::Image(image))) => self.image(name, image),
                Cell::Bound(Some(Object::Sampler(sampler))) => {
                    Value::Sampler(sampler.handle.settings()?)
                }
                Cell::Scratch(scratch) => scratch.value_bytes.map_or(Value::Unset, |value_bytes| {
                    let (count, is_interleaved) = scratch.last;
                    let source = scratch
                        .memory
                        .clone()
                        .map(|memory| Source::Memory(memory, 0..count * value_bytes));
                    Value::Scratch {
                        block: source.map(|source| self.add_source(name, source)),
                        value_bytes,
                        count,
                        is_interleaved,
                    }
                }),
            };
            self.add_entry(slot, cell, owner, value);
        }
        Ok(())
    }

    fn add_entry(&mut self, slot: &Slot, cell: &Cell, owner: Owner, value: Value) {
        let mut kind = Kind::of(slot);
        // A slot that takes any format is saved with that of its image.
        if kind == Kind::Image(symbols_source::Storage::ANY_FORMAT)
            && let Cell::Bound(Some(Object::Image(image))) = cell
        {
            kind = Kind::Image([image.format.order, image.format.channel]);
        }
        self.manifest.symbols.push(Entry {
            name: slot.name.clone(),
            owner,
            kind,
            type_name: slot.ty.to_string(),
            shape: Shape::of(&slot.ty),
            value,
            is_forgotten: false,
        });
        self.slots.push(slot.clone());
    }

    fn direct(&mut self, slot: &Slot, direct: &mut Direct, encoder: &mut Encoder) -> Result<Value> {
        let size_bytes = direct.size_bytes;
        if direct.is_unset() && direct.address().is_none() {
            return Ok(Value::Unset);
        }
        if direct.is_blank() {
            return Ok(Value::Zeros { size_bytes });
        }
        let allocation = direct
            .allocation(encoder)
            .map_err(|error| error.context(format_args!("`{}`", slot.name)))?;
        self.mark_next_entry(slot, allocation.address(), size_bytes);
        Ok(Value::Bytes {
            block: self.add_source(&slot.name, part(allocation, 0..size_bytes)),
            rows: direct.rows,
        })
    }

    /// Symbols that are bound to the same image share its block.
    fn image(&mut self, name: &str, image: &ImageObject) -> Value {
        let is_same = |origin: &Origin| match &self.sources[origin.source] {
            Source::Image(other) => Arc::ptr_eq(&other.memory, &image.memory),
            _ => false,
        };
        let block = match self.origins.iter().position(is_same) {
            Some(block) => block,
            None => self.add_source(name, Source::Image(image.clone())),
        };
        Value::Image {
            block,
            size: image.size,
            order: image.format.order,
        }
    }

    /// Gives each run of bound memory one block, so that symbols which share bytes go on doing so.
    fn list_buffers(&mut self) {
        for Run { whole, members } in runs(std::mem::take(&mut self.views)) {
            let name = self.slots[members[0].0].name.clone();
            let block = self.add_source(&name, part(&whole.allocation, whole.bytes.clone()));
            let start_bytes = whole.bytes.start;
            self.manifest.blocks[block].skew_bytes = start_bytes % manifest::MOST_ALIGN_BYTES;
            for (number, bytes) in members {
                let bytes = bytes.start - start_bytes..bytes.end - start_bytes;
                self.manifest.symbols[number].value = Value::Buffer { block, bytes };
            }
        }
    }

    /// Notes memory that pointers can lead to, if its address has been taken.
    fn mark(&mut self, address: Option<u64>, size_bytes: usize, target: Target, is_array: bool) {
        if let Some(start) = address {
            self.landmarks.push(Landmark {
                addresses: start..start + size_bytes as u64,
                target,
                is_array,
            });
        }
    }

    /// Marks the memory of `slot`, whose entry is about to be added.
    fn mark_next_entry(&mut self, slot: &Slot, address: Option<u64>, size_bytes: usize) {
        let is_array = matches!(slot.ty, Type::Array(..));
        self.mark(
            address,
            size_bytes,
            Target::Symbol(self.slots.len()),
            is_array,
        );
    }

    /// Adds a block that is all of a new source, and returns the block's number.
    fn add_source(&mut self, name: &str, source: Source) -> usize {
        let block = self.add_block(name, self.sources.len(), 0..source.size_bytes());
        self.sources.push(source);
        block
    }

    /// Returns the block's number. Its tensor is called `name`, or `name#number` if that is taken.
    fn add_block(&mut self, name: &str, source: usize, bytes: Range<usize>) -> usize {
        let is_free =
            name != super::container::METADATA_KEY && self.tensor_names.insert(name.to_owned());
        let tensor = if is_free {
            name.to_owned()
        } else {
            format!("{name}#{}", self.origins.len())
        };
        self.manifest.blocks.push(Block {
            tensor,
            skew_bytes: 0,
        });
        self.origins.push(Origin { source, bytes });
        self.origins.len() - 1
    }

    /// Replaces each pointer among `contents` by one that names its target.
    fn save_pointers(&mut self, contents: &mut [Vec<u8>]) -> Result<()> {
        // Symbols can share bytes, so all are looked at before any is changed.
        let mut holders = BTreeMap::new();
        for (entry, slot) in self.manifest.symbols.iter().zip(&self.slots) {
            if slot.ty.holds_pointer()
                && let Some(block) = entry.value.block()
            {
                let Origin { source, bytes } = &self.origins[block];
                let block = &contents[*source][bytes.clone()];
                for offset_bytes in manifest::pointer_offsets(slot, &entry.value, block) {
                    holders
                        .entry((*source, bytes.start + offset_bytes))
                        .or_insert(&entry.name);
                }
            }
        }
        let mut saver = PointerSaver::new(std::mem::take(&mut self.landmarks));
        for ((source, offset_bytes), name) in holders {
            let bytes = &mut contents[source][offset_bytes..][..size_of::<u64>()];
            let saved = saver.save(bytemuck::pod_read_unaligned(bytes), name)?;
            bytes.copy_from_slice(&saved.to_ne_bytes());
        }
        self.manifest.targets = saver.targets;
        Ok(())
    }
}

fn part(allocation: &Allocation, bytes: Range<usize>) -> Source {
    let (memory, bytes) = allocation.locate(bytes);
    Source::Memory(memory, bytes)
}

/// Merges the views that overlap. The runs come in the order of their first members.
fn runs(mut views: Vec<(usize, View)>) -> Vec<Run> {
    views.sort_by_key(|(_, view)| (Arc::as_ptr(&view.allocation), view.bytes.start));
    let mut runs: Vec<Run> = Vec::new();
    for (number, view) in views {
        match runs.last_mut() {
            Some(run) if continues(&run.whole, &view) => {
                run.whole.bytes.end = run.whole.bytes.end.max(view.bytes.end);
                run.members.push((number, view.bytes));
            }
            _ => runs.push(Run {
                members: vec![(number, view.bytes.clone())],
                whole: view,
            }),
        }
    }
    runs.sort_by_key(|run| run.members[0].0);
    runs
}

/// Whether `next`, which starts no earlier than `run`, belongs in the same block.
fn continues(run: &View, next: &View) -> bool {
    if !Arc::ptr_eq(&run.allocation, &next.allocation) {
        return false;
    }
    // A pointer to where two symbols meet is the end of one and the start of the other, so those stay together too.
    next.bytes.start < run.bytes.end
        || (next.bytes.start == run.bytes.end && next.allocation.address().is_some())
}
