//! What a launch does for memory that its kernel reaches through pointers, and not by name.

use std::ops::Range;
use std::sync::Arc;

use symbols_source::pointer::REGIONS;
use symbols_source::{KernelPlan, Passing, PointerUse, Reason};

use super::args::{Args, Argument};
use crate::heap::Allocation;
use crate::queue::{Access, Bindings, Encoder, Memory, overlap};
use crate::store::{Address, Cell, Storage, StoreKey};
use crate::symbol::{Globals, Place};
use crate::{Error, Result};

/// Sets the arguments of a kernel that loads or stores pointers.
pub struct Follower {
    /// That of the first region, among all the kernel's arguments.
    index: usize,
    may_write: bool,
    stored_slots: Vec<Address>,
    stored_parameters: Vec<usize>,
}

impl Follower {
    pub fn new(index: usize, used: &PointerUse, globals: &Globals) -> Self {
        let stored_slots = used
            .stored_slots
            .iter()
            .map(|&slot| globals.slot(slot).0)
            .collect();
        Self {
            index,
            may_write: used.may_write,
            stored_slots,
            stored_parameters: used.stored_parameters.clone(),
        }
    }

    /// Gives an address to all that the kernel may store a pointer to, and moves memory. So it comes before any
    /// argument is set.
    pub fn prepare(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        args: &dyn Args,
    ) -> Result<()> {
        self.stored_slots
            .iter()
            .try_for_each(|&slot| storage.address(encoder, slot).map(drop))?;
        for &position in self
            .stored_parameters
            .iter()
            .filter(|&&position| position < args.count())
        {
            let placed = match args.get(position).0 {
                Argument::Buffer(view, _) if view.check_context(encoder.context).is_ok() => {
                    storage.regions.address(&view.allocation, 0).map(drop)
                }
                Argument::Symbol(place, _) => storage.address(encoder, place.slot()?.0).map(drop),
                _ => Ok(()),
            };
            placed.map_err(|error| {
                error.context(format_args!("it may store argument {}", position + 1))
            })?;
        }
        storage.regions.settle(encoder)
    }

    /// Comes last, since it takes it that the kernel is about to run.
    pub fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        let access = if self.may_write {
            Access::Update
        } else {
            Access::Read
        };
        for (key, store) in storage
            .stores
            .all()
            .filter(|(_, store)| !store.small.exposed().is_empty())
        {
            let allocation = store
                .small
                .flushed_where_exposed(encoder, &mut storage.utility, self.may_write)?
                .clone();
            // The others are in regions that are touched whole.
            if key == StoreKey::FIRST {
                allocation.with(|memory, _| {
                    store
                        .small
                        .exposed()
                        .iter()
                        .for_each(|bytes| bindings.touch(memory, bytes.clone(), access))
                });
            }
        }
        let mut extents = [0_u64; REGIONS];
        for (region, extent) in extents.iter_mut().enumerate() {
            let found = storage.regions.get(region);
            match &found {
                Some((memory, _)) if region == 0 => {
                    bindings.set_untouched(self.index, memory, 0)?
                }
                Some((memory, _)) => {
                    bindings.set_memory(self.index + region, memory, self.may_write)?
                }
                None => set_absent(self.index + region, storage, encoder, bindings)?,
            }
            *extent = found.map_or(0, |(_, extent)| extent);
        }
        // SAFETY: the parameter is a vector of that many `ulong`s.
        unsafe { bindings.set_value(self.index + REGIONS, bytemuck::bytes_of(&extents)) }
    }
}

/// Where a pointer or a symbol that is given as an argument leads.
pub struct Target {
    pub memory: Arc<Memory>,
    pub offset_bytes: usize,
    /// What the kernel may use of the memory.
    pub reach: Range<usize>,
}

/// Follows the arguments that are pointers or symbols.
pub struct Targets {
    /// The small symbols of which the kernel reads a copy: each one's program, bytes and name.
    copied: Vec<(Option<u64>, Range<usize>, String)>,
    /// What the launch that is being set up may change in the structs of small symbols.
    written: Vec<(StoreKey, Range<usize>)>,
}

impl Targets {
    pub fn new(plan: &KernelPlan, globals: &Globals) -> Self {
        let copies = plan.uses.iter().filter(|used| {
            used.reason.passing() == Passing::Value || used.reason == Reason::OwnCopy
        });
        let copied = copies.map(|used| globals.slot(used.slot));
        let copied = copied.filter_map(|(address, slot)| {
            Some((address.program, slot.storage.member()?, slot.name.clone()))
        });
        Self {
            copied: copied.collect(),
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
        match &mut storage.stores.get(program).ok_or_else(foreign)?.cells[index] {
            Cell::Direct(direct) => Ok(within(direct.allocation(encoder)?, bytes.start, bytes)),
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

    pub fn of_pointer(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bits: u64,
        may_write: bool,
    ) -> Result<Target> {
        let dangling = || {
            Error::invalid(
                "the pointer leads to no live memory of this runtime; its buffer may have been dropped, or it may have \
                 been moved past either end",
            )
        };
        let (allocation, offset_bytes) = storage.regions.find(bits).ok_or_else(dangling)?;
        let Some((key, store)) = storage
            .stores
            .all()
            .find(|(_, store)| store.small.is_in(&allocation))
        else {
            return Ok(within(&allocation, offset_bytes, 0..allocation.size_bytes));
        };
        let near = store
            .small
            .exposed()
            .iter()
            .find(|bytes| (bytes.start..=bytes.end).contains(&offset_bytes));
        let reach = near.ok_or_else(dangling)?.clone();
        self.in_struct(storage, encoder, key, offset_bytes, reach, may_write)
    }

    fn in_struct(
        &mut self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        key: StoreKey,
        offset_bytes: usize,
        reach: Range<usize>,
        may_write: bool,
    ) -> Result<Target> {
        // A pointer just past the last symbol in reach belongs to that one.
        let byte = if reach.is_empty() {
            offset_bytes
        } else {
            offset_bytes.min(reach.end - 1)
        };
        let is_here = |(owner, bytes, _): &&(_, Range<usize>, _)| {
            may_write && storage.stores.key(*owner) == key && bytes.contains(&byte)
        };
        if let Some((.., name)) = self.copied.iter().find(is_here) {
            return Err(Error::invalid(format!(
                "it leads to the `constant` symbol `{name}`, of which the kernel reads a copy; make the parameter point to `const`"
            )));
        }
        let small = &mut storage.stores.at(key).ok_or_else(foreign)?.small;
        let target = within(
            small.flushed_for(encoder, &mut storage.utility, std::slice::from_ref(&reach))?,
            offset_bytes,
            reach.clone(),
        );
        self.written.extend(may_write.then_some((key, reach)));
        Ok(target)
    }

    /// Takes it that the kernel is about to run.
    #[inline]
    pub fn finish(&mut self, storage: &mut Storage) {
        while let Some((key, bytes)) = self.written.pop() {
            storage
                .stores
                .at(key)
                .into_iter()
                .for_each(|store| store.small.invalidate(bytes.clone()));
        }
    }
}

fn within(allocation: &Allocation, offset_bytes: usize, reach: Range<usize>) -> Target {
    let (memory, place) = allocation.locate(reach.clone());
    Target {
        memory,
        offset_bytes: place.start - reach.start + offset_bytes,
        reach: place,
    }
}

/// Sets a hidden pointer that the kernel will not follow.
#[inline]
pub fn set_absent(
    index: usize,
    storage: &mut Storage,
    encoder: &Encoder,
    bindings: &mut Bindings,
) -> Result<()> {
    match encoder.context.device.profile.accepts_null_buffers {
        true => bindings.set_null(index),
        false => bindings.set_untouched(index, storage.placeholder(encoder.context)?, 0),
    }
}

pub fn foreign() -> Error {
    Error::invalid("the stream belongs to another runtime")
}
