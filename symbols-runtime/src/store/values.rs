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

impl Cell {
    fn new(slot: &Slot, initial: &Initial) -> Self {
        let direct = |size_bytes| Self::Direct(Direct::new(size_bytes, initial.clone()));
        match &slot.storage {
            Kind::Member(bytes) => Self::Member(bytes.clone()),
            Kind::Own => direct(slot.ty.size_bytes().unwrap_or(usize::MAX)),
            Kind::Slice | Kind::Ragged => direct(initial.pattern().as_ref().len()),
            Kind::Buffer { .. } | Kind::Image { .. } | Kind::Sampler => Self::Bound(None),
            Kind::PerGroup | Kind::PerItem => {
                Self::Scratch(Scratch::new(&slot.ty, slot.storage == Kind::PerGroup))
            }
        }
    }
}

/// A buffer that holds a copy of one member of the struct of small values.
struct MemberCopy {
    memory: Arc<Memory>,
    /// The value that the host last sent to it. It is empty if the buffer may hold another.
    sent: Vec<u8>,
}

pub struct Store {
    /// The struct of small values.
    pub small: Mirrored,
    pub cells: Vec<Cell>,
    /// The keys are indices of slots.
    copies: HashMap<usize, MemberCopy>,
    pub(super) initials: Arc<[Initial]>,
}

impl Store {
    /// Gives each slot its initial value. Nothing is allocated on the device yet.
    pub(super) fn new(slots: &[Slot], initials: Arc<[Initial]>) -> Self {
        let mut small = Vec::new();
        let mut cells = Vec::with_capacity(slots.len());
        for (slot, initial) in slots.iter().zip(&*initials) {
            if let Kind::Member(bytes) = &slot.storage {
                small.resize(small.len().max(bytes.end), 0);
                initial.write(&mut small[bytes.clone()]);
            }
            cells.push(Cell::new(slot, initial));
        }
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
        new.small.take_over(&self.small);
        for pair in new.cells.iter_mut().zip(&self.cells) {
            if let (Cell::Direct(new), Cell::Direct(old)) = pair {
                new.take_over(encoder, old)?;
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
        let MemberCopy { memory, sent } = match self.copies.entry(slot) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(MemberCopy {
                memory: Memory::allocate(encoder.context, bytes.len())?,
                sent: Vec::new(),
            }),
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
