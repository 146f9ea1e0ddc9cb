//! Takes a snapshot: lists the slots and starts all reads in one call, and then makes the pointers portable.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use symbols_source::Slot;
use symbols_source::layout::Type;

use super::manifest::{
    self, Block, Entry, Kind, MOST_TARGETS, Manifest, Owner, Program, Target, Value,
};
use super::shape::Shape;
use super::{Bytes, Snapshot};
use crate::heap::{Allocation, View};
use crate::queue::{Encoder, ImageObject, Loan, Memory};
use crate::store::{Cell, Object, Storage};
use crate::symbol::registry;
use crate::{Error, Result, Runtime};

/// What one transfer reads.
enum Source {
    /// The struct of small symbols of Rust or of a program, with its size.
    Small(Option<u64>, usize),
    Memory(Arc<Memory>, Range<usize>),
    Image(ImageObject),
}

/// Memory that pointers can lead to.
struct Landmark {
    /// As memory holds them, from the first byte to the end.
    addresses: Range<u64>,
    target: Target,
    /// Whether a pointer to its end is likely.
    is_array: bool,
}

#[derive(Default)]
struct Survey {
    manifest: Manifest,
    /// For each of its symbols.
    slots: Vec<Slot>,
    /// For each of its blocks: which source has it, and where.
    places: Vec<(usize, Range<usize>)>,
    tensors: HashSet<String>,
    sources: Vec<Source>,
    /// The symbols that are bound to buffers, which get their values last.
    views: Vec<(usize, View)>,
    landmarks: Vec<Landmark>,
}

pub fn take(runtime: &Runtime) -> Result<Snapshot> {
    let (mut survey, mut contents, mut loans) = (Survey::default(), Vec::new(), Vec::new());
    let (listed, room, started) = (&mut survey, &mut contents, &mut loans);
    runtime.ordered(move |storage, encoder| {
        listed.list(storage, encoder)?;
        *room = listed
            .sources
            .iter()
            .map(Source::room)
            .collect::<Result<_>>()?;
        encoder.transfer_immediately();
        listed
            .sources
            .iter()
            .zip(room)
            .try_for_each(|(source, out)| {
                source
                    .read(storage, encoder, out)
                    .map(|loan| started.push(loan))
            })
    })?;
    loans.into_iter().try_for_each(Loan::wait)?;
    survey.save_pointers(&mut contents)?;
    let contents: Vec<_> = contents.into_iter().map(Arc::new).collect();
    let blocks = survey
        .places
        .into_iter()
        .map(|(source, bytes)| Bytes(contents[source].clone(), bytes))
        .collect();
    Ok(Snapshot {
        manifest: survey.manifest,
        blocks,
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
    fn list(&mut self, storage: &mut Storage, encoder: &mut Encoder) -> Result<()> {
        let (catalog, descriptors) = (&registry().catalog, &registry().descriptors);
        let paths = catalog
            .symbols
            .iter()
            .zip(descriptors)
            .flat_map(|(symbol, it)| symbol.slots.clone().map(|_| it.path));
        self.list_store(
            storage,
            encoder,
            None,
            catalog
                .slots
                .iter()
                .zip(paths.map(|path| Some(Owner::Rust(path.to_owned())))),
        )?;
        for id in storage.stores.programs.keys().copied().collect::<Vec<_>>() {
            let (program, recipe) = (self.manifest.programs.len(), &storage.stores.programs[&id]);
            let (slots, tables) = (recipe.slots.clone(), recipe.label.tables);
            self.manifest.programs.push(Program {
                name: recipe.label.name.clone(),
                identity: recipe.label.identity,
            });
            let owner = |index| {
                tables
                    .is_none_or(|(address, _)| address.index != index)
                    .then_some(Owner::Program(program))
            };
            self.list_store(
                storage,
                encoder,
                Some(id),
                slots.iter().zip((0..).map(owner)),
            )?;
            if let Some((address, checksum)) = tables
                && let Some(Cell::Direct(direct)) = storage
                    .stores
                    .of(address)
                    .map(|store| &store.cells[address.index])
            {
                self.mark(
                    direct.address(),
                    direct.size_bytes,
                    Target::Tables { program, checksum },
                    true,
                );
            }
        }
        self.list_buffers();
        Ok(())
    }

    /// A slot with no owner is no symbol.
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
            let (symbol, name) = (self.slots.len(), &slot.name);
            let (target, is_array) = (Target::Symbol(symbol), matches!(slot.ty, Type::Array(..)));
            let value = match cell {
                Cell::Member(bytes) => {
                    self.mark(store.small.address(bytes), bytes.len(), target, is_array);
                    Value::Bytes {
                        block: self.block(name, small, bytes.clone()),
                        rows: 0,
                    }
                }
                Cell::Direct(direct) if direct.is_unset() && direct.address().is_none() => {
                    Value::Unset
                }
                Cell::Direct(direct) if direct.is_blank() => Value::Zeros {
                    size_bytes: direct.size_bytes,
                },
                Cell::Direct(direct) => {
                    let size_bytes = direct.size_bytes;
                    let allocation = direct
                        .allocation(encoder)
                        .map_err(|error| error.context(format_args!("`{name}`")))?;
                    self.mark(allocation.address(), size_bytes, target, is_array);
                    Value::Bytes {
                        block: self.read(name, part(allocation, 0..size_bytes)),
                        rows: direct.rows,
                    }
                }
                Cell::Bound(None) => Value::Unset,
                Cell::Bound(Some(Object::Buffer(view))) => {
                    self.mark(
                        view.allocation
                            .address()
                            .map(|start| start + view.bytes.start as u64),
                        view.bytes.len(),
                        target,
                        true,
                    );
                    self.views.push((symbol, view.clone()));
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
                        block: source.map(|source| self.read(name, source)),
                        value_bytes,
                        count,
                        is_interleaved,
                    }
                }),
            };
            let kind = match (Kind::of(slot), &*cell) {
                (
                    Kind::Image(symbols_source::Storage::ANY_FORMAT),
                    Cell::Bound(Some(Object::Image(image))),
                ) => Kind::Image([image.format.order, image.format.channel]),
                (kind, _) => kind,
            };
            let (type_name, shape) = (slot.ty.to_string(), Shape::of(&slot.ty));
            self.manifest.symbols.push(Entry {
                name: name.clone(),
                owner,
                kind,
                type_name,
                shape,
                value,
                is_forgotten: false,
            });
            self.slots.push(slot.clone());
        }
        Ok(())
    }

    fn image(&mut self, name: &str, image: &ImageObject) -> Value {
        let is_same = |&(source, _): &(usize, _)| matches!(&self.sources[source], Source::Image(other) if Arc::ptr_eq(&other.memory, &image.memory));
        let block = self
            .places
            .iter()
            .position(is_same)
            .unwrap_or_else(|| self.read(name, Source::Image(image.clone())));
        Value::Image {
            block,
            size: image.size,
            order: image.format.order,
        }
    }

    /// Gives each run of bound memory one block, so that symbols which share bytes go on doing so.
    fn list_buffers(&mut self) {
        let mut views = std::mem::take(&mut self.views);
        views.sort_by_key(|(_, view)| (Arc::as_ptr(&view.allocation), view.bytes.start));
        let mut runs: Vec<(View, Vec<_>)> = Vec::new();
        for (symbol, view) in views {
            // A pointer to where two symbols meet is the end of one and the start of the other, so those stay together too.
            let joins = |run: &View| {
                view.bytes.start < run.bytes.end
                    || (view.bytes.start == run.bytes.end && view.allocation.address().is_some())
            };
            match runs
                .last_mut()
                .filter(|(run, _)| Arc::ptr_eq(&run.allocation, &view.allocation) && joins(run))
            {
                Some((run, members)) => {
                    run.bytes.end = run.bytes.end.max(view.bytes.end);
                    members.push((symbol, view.bytes));
                }
                None => runs.push((view.clone(), vec![(symbol, view.bytes)])),
            }
        }
        runs.sort_by_key(|(_, members)| members[0].0);
        for (
            View {
                allocation,
                bytes: whole,
            },
            members,
        ) in runs
        {
            let block = self.read(
                &self.slots[members[0].0].name.clone(),
                part(&allocation, whole.clone()),
            );
            self.manifest.blocks[block].skew_bytes = whole.start % manifest::MOST_ALIGN_BYTES;
            for (symbol, bytes) in members {
                self.manifest.symbols[symbol].value = Value::Buffer {
                    block,
                    bytes: bytes.start - whole.start..bytes.end - whole.start,
                };
            }
        }
    }

    fn mark(&mut self, address: Option<u64>, size_bytes: usize, target: Target, is_array: bool) {
        self.landmarks.extend(address.map(|start| Landmark {
            addresses: start..start + size_bytes as u64,
            target,
            is_array,
        }));
    }

    /// Adds a block that is all of a new source.
    fn read(&mut self, name: &str, source: Source) -> usize {
        let block = self.block(name, self.sources.len(), 0..source.size_bytes());
        self.sources.push(source);
        block
    }

    fn block(&mut self, name: &str, source: usize, bytes: Range<usize>) -> usize {
        let is_free =
            name != super::container::METADATA_KEY && self.tensors.insert(name.to_owned());
        let tensor = if is_free {
            name.to_owned()
        } else {
            format!("{name}#{}", self.places.len())
        };
        self.manifest.blocks.push(Block {
            tensor,
            skew_bytes: 0,
        });
        self.places.push((source, bytes));
        self.places.len() - 1
    }

    /// Replaces each pointer among `contents` by one that names its target.
    fn save_pointers(&mut self, contents: &mut [Vec<u8>]) -> Result<()> {
        self.landmarks
            .sort_by_key(|landmark| (landmark.addresses.start, landmark.addresses.end));
        // Symbols can share bytes, so all are looked at before any is changed.
        let mut found = Vec::new();
        for (entry, slot) in self
            .manifest
            .symbols
            .iter()
            .zip(&self.slots)
            .filter(|(_, slot)| slot.ty.holds_pointer())
        {
            let Some((source, bytes)) = entry.value.block().map(|block| self.places[block].clone())
            else {
                continue;
            };
            let offsets =
                manifest::pointer_offsets(slot, &entry.value, &contents[source][bytes.clone()]);
            found.extend(
                offsets
                    .into_iter()
                    .map(|offset_bytes| ((source, bytes.start + offset_bytes), &entry.name)),
            );
        }
        found.sort_by_key(|&(place, _)| place);
        found.dedup_by_key(|&mut (place, _)| place);
        let mut numbers = HashMap::new();
        for ((source, offset_bytes), name) in found {
            let bytes = &mut contents[source][offset_bytes..][..size_of::<u64>()];
            let (target, offset_bytes) = locate(&self.landmarks, bytemuck::pod_read_unaligned(bytes)).ok_or_else(|| {
                Error::invalid(format!(
                    "`{name}` holds a pointer that leads to no symbol of this instance, so it could not be restored; bind its \
                     buffer to a symbol, or set the pointer to null"
                ))
            })?;
            let number = *numbers.entry(target).or_insert(self.manifest.targets.len());
            if number == MOST_TARGETS {
                return Err(Error::limit(format!(
                    "with those of `{name}`, pointers lead to more than {MOST_TARGETS} symbols"
                )));
            }
            self.manifest
                .targets
                .extend((number == self.manifest.targets.len()).then_some(target));
            bytes.copy_from_slice(&manifest::saved_pointer(number, offset_bytes).to_ne_bytes());
        }
        Ok(())
    }
}

fn part(allocation: &Allocation, bytes: Range<usize>) -> Source {
    let (memory, bytes) = allocation.locate(bytes);
    Source::Memory(memory, bytes)
}

/// What a pointer leads into or to the end of, and how far. The landmarks are sorted.
fn locate(landmarks: &[Landmark], address: u64) -> Option<(Target, u64)> {
    let before =
        &landmarks[..landmarks.partition_point(|landmark| landmark.addresses.start <= address)];
    let position = before
        .iter()
        .rposition(|landmark| address <= landmark.addresses.end)?;
    let (own, previous) = (&before[position], before[..position].last());
    let target = match (
        previous.filter(|it| {
            it.is_array && it.addresses.end == address && own.addresses.start == address
        }),
        own.target,
    ) {
        (
            Some(&Landmark {
                target: Target::Symbol(ending),
                ..
            }),
            Target::Symbol(starting),
        ) => Target::Between(ending, starting),
        _ => own.target,
    };
    Some((target, address - own.addresses.start))
}
