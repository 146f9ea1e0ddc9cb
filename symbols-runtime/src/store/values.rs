//! The values of one set of slots: Rust's, or a program's.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::sync::Arc;

use symbols_source::{Slot, Storage as Kind};

use super::direct::Direct;
use super::initial::Initial;
use super::mirrored::Mirrored;
use super::scratch::Scratch;
use crate::Result;
use crate::driver::Context;
use crate::heap::View;
use crate::queue::{Encoder, ImageObject, Memory, SamplerObject, check_context};

/// What a symbol is bound to.
#[derive(Clone)]
pub enum Object {
    Buffer(View),
    Image(ImageObject),
    Sampler(Arc<SamplerObject>),
}

impl Object {
    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        match self {
            Self::Buffer(view) => view.check_context(context),
            Self::Image(image) => image.memory.check_context(context),
            Self::Sampler(sampler) => check_context(&sampler.context, context),
        }
    }
}

/// One slot's value.
pub enum Cell {
    /// These bytes of [`Store::small`].
    Member(Range<usize>),
    Direct(Direct),
    Bound(Option<Object>),
    Scratch(Scratch),
}

pub struct Store {
    /// The struct of small values.
    pub small: Mirrored,
    pub cells: Vec<Cell>,
    /// By slot: a buffer with a copy of a member, and the value that was last sent to it.
    copies: HashMap<usize, (Arc<Memory>, Vec<u8>)>,
    pub(super) initials: Arc<[Initial]>,
}

impl Store {
    /// Gives each slot its initial value. Nothing is allocated on the device yet.
    pub(super) fn new(slots: &[Slot], initials: Arc<[Initial]>) -> Self {
        let mut small = Vec::new();
        let mut cell = |(slot, initial): (&Slot, &Initial)| match &slot.storage {
            Kind::Member(bytes) => {
                small.resize(small.len().max(bytes.end), 0);
                initial.write(&mut small[bytes.clone()]);
                Cell::Member(bytes.clone())
            }
            Kind::Own => Cell::Direct(Direct::new(
                slot.ty.size_bytes().unwrap_or(usize::MAX),
                initial.clone(),
            )),
            Kind::Slice | Kind::Ragged => Cell::Direct(Direct::new(
                initial.pattern().as_ref().len(),
                initial.clone(),
            )),
            Kind::Buffer { .. } | Kind::Image { .. } | Kind::Sampler => Cell::Bound(None),
            Kind::PerGroup | Kind::PerItem => {
                Cell::Scratch(Scratch::new(&slot.ty, slot.storage == Kind::PerGroup))
            }
        };
        let cells = slots.iter().zip(&*initials).map(&mut cell).collect();
        // A device may read the struct with its padding at the end.
        small.resize(small.len().next_multiple_of(128), 0);
        Self {
            small: Mirrored::new(small),
            cells,
            copies: HashMap::new(),
            initials,
        }
    }

    /// Gives each slot its initial value again. Work in flight keeps the old buffers, so nothing has to wait, but those
    /// that pointers may lead to stay.
    pub(super) fn reset(&mut self, encoder: &mut Encoder, slots: &[Slot]) -> Result<()> {
        let mut new = Self::new(slots, self.initials.clone());
        new.small.succeed(&self.small);
        for pair in new.cells.iter_mut().zip(&self.cells) {
            if let (Cell::Direct(new), Cell::Direct(old)) = pair {
                new.succeed(encoder, old)?;
            }
        }
        *self = new;
        Ok(())
    }

    /// A buffer that starts with the current value of the member `slot`, whose bytes these are.
    pub fn copy_of(
        &mut self,
        encoder: &mut Encoder,
        slot: usize,
        bytes: Range<usize>,
    ) -> Result<&Arc<Memory>> {
        let (memory, sent) = match self.copies.entry(slot) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert((Memory::allocate(encoder.context, bytes.len())?, Vec::new()))
            }
        };
        match self.small.known(encoder, bytes.clone()) {
            Some(value) if sent == value => {}
            Some(value) => {
                sent.clear();
                encoder.internal().write_staged(memory, 0, value)?;
                sent.extend_from_slice(value);
            }
            None => {
                sent.clear();
                let (from, place) = self.small.flushed(encoder)?.locate(bytes.clone());
                encoder.internal().copy(&from, place, memory, 0)?;
                // Later launches then need no copy.
                if !self.small.is_fetching(&bytes) {
                    self.small.fetch(encoder, bytes)?;
                }
            }
        }
        Ok(memory)
    }
}
