//! Sets a hidden argument that stands for one slot: its memory, its length, its sampler, or a copy of its value.

use std::ops::Range;

use symbols_source::layout::Type;
use symbols_source::{Hidden, KernelPlan};

use crate::driver::NdRange;
use crate::heap::Allocation;
use crate::place::Globals;
use crate::queue::{Bindings, Encoder};
use crate::store::{Address, Cell, Direct, Mirrored, Object, Storage};
use crate::{Error, ErrorKind, Result};

pub struct SlotArgument {
    /// Its position among all the kernel's arguments.
    index: usize,
    /// What the kernel is given of the slot.
    hidden: Hidden,
    address: Address,
    name: String,
    /// The size of what a length counts. It is `None` for a ragged table, whose length counts rows.
    element_bytes: Option<usize>,
    is_interleaved: bool,
    may_write: bool,
    /// Whether the kernel is also given the slot's length, so that it can cope with an array that has none yet.
    has_length: bool,
    /// Whether the slot may stay unbound.
    is_optional: bool,
}

/// How far setting arguments has got.
#[derive(PartialEq, Eq)]
pub enum Setting {
    Done,
    /// The launch must start again once the library's own kernels are built.
    NeedsUtility,
}

impl SlotArgument {
    /// `number` is that of the slot in the kernel's plan.
    pub fn new(
        index: usize,
        hidden: Hidden,
        number: usize,
        plan: &KernelPlan,
        globals: &Globals,
    ) -> Self {
        let (address, slot) = globals.slot(number);
        let uses = || plan.uses.iter().filter(|used| used.slot == number);
        let element_bytes = match &slot.ty {
            Type::Array(element, _) => element.size_bytes(),
            _ => None,
        };
        Self {
            index,
            hidden,
            address,
            name: slot.name.clone(),
            element_bytes,
            is_interleaved: uses().any(|used| used.is_interleaved),
            may_write: uses().any(|used| used.may_write),
            has_length: plan.hidden.contains(&Hidden::Length(number)),
            is_optional: slot.storage == symbols_source::Storage::Buffer { is_optional: true },
        }
    }

    #[inline]
    pub fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Setting> {
        let store = storage
            .stores
            .of(self.address)
            .ok_or_else(Error::foreign_stream)?;
        match (self.hidden, &mut store.cells[self.address.index]) {
            (Hidden::Length(_), cell) => {
                let length = self.length(cell)? as u64;
                // SAFETY: the parameter is a `ulong`.
                unsafe { bindings.set_value(self.index, &length.to_ne_bytes()) }?;
            }
            (Hidden::Value(_), Cell::Member(bytes)) => {
                self.set_value(&mut store.small, bytes.clone(), encoder, bindings)?;
            }
            (Hidden::Table(_), Cell::Member(bytes)) => {
                let bytes = bytes.clone();
                let copy = store.copy_of(encoder, self.address.index, bytes)?;
                bindings.set_memory(self.index, copy, self.may_write)?;
            }
            (_, Cell::Direct(direct)) => {
                if direct.is_unset() && !self.has_length {
                    return Err(Direct::unset_error());
                }
                let bytes = 0..direct.size_bytes;
                self.set_part(direct.allocation(encoder)?, bytes, bindings)?;
            }
            (_, Cell::Scratch(scratch)) => {
                let memory =
                    scratch.memory(encoder, &mut storage.utility, range, self.is_interleaved)?;
                let Some(memory) = memory else {
                    return Ok(Setting::NeedsUtility);
                };
                bindings.set_memory(self.index, memory, self.may_write)?;
            }
            (_, Cell::Bound(Some(object))) => self.set_object(object, bindings)?,
            (_, Cell::Bound(None)) if self.is_optional => bindings.set_null(self.index)?,
            (_, Cell::Bound(None) | Cell::Member(_)) => return Err(self.unbound()),
        }
        Ok(Setting::Done)
    }

    /// What `symbol_len` gives for the slot.
    #[inline]
    fn length(&self, cell: &Cell) -> Result<usize> {
        let size_bytes = match cell {
            Cell::Direct(direct) if self.element_bytes.is_none() => return Ok(direct.rows),
            Cell::Direct(direct) => direct.size_bytes,
            Cell::Scratch(scratch) => scratch.value_bytes.unwrap_or(0),
            Cell::Bound(Some(Object::Buffer(view))) => view.bytes.len(),
            Cell::Bound(None) if self.is_optional => 0,
            Cell::Bound(_) | Cell::Member(_) => return Err(self.unbound()),
        };
        Ok(size_bytes / self.element_bytes.unwrap_or(1))
    }

    /// Passes a small symbol by value. If only the device has that value, this starts a read for the launch to await.
    #[inline]
    fn set_value(
        &self,
        small: &mut Mirrored,
        bytes: Range<usize>,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        if let Some(value) = small.known(encoder, bytes.clone()) {
            // SAFETY: the parameter is a copy of the symbol.
            return unsafe { bindings.set_value(self.index, value) };
        }
        let fetch = small.fetch(encoder, bytes)?;
        // SAFETY: as above.
        unsafe { bindings.set_awaited(self.index, fetch) };
        Ok(())
    }

    #[inline]
    fn set_object(&self, object: &Object, bindings: &mut Bindings) -> Result<()> {
        match object {
            Object::Buffer(view) => self.set_part(&view.allocation, view.bytes.clone(), bindings),
            Object::Image(image) => bindings.set_memory(self.index, &image.memory, self.may_write),
            Object::Sampler(sampler) => bindings.set_sampler(self.index, sampler),
        }
    }

    #[inline]
    fn set_part(
        &self,
        allocation: &Allocation,
        bytes: Range<usize>,
        bindings: &mut Bindings,
    ) -> Result<()> {
        allocation.with(|memory, start_bytes| {
            let in_memory = start_bytes + bytes.start..start_bytes + bytes.end;
            bindings.set_part(self.index, memory, in_memory, self.may_write)
        })
    }

    #[cold]
    fn unbound(&self) -> Error {
        // Rust spells the slot `TABLES[2]` as `TABLES.at(2)?`.
        let handle = self.name.replace('[', ".at(").replace(']', ")?");
        Error::new(
            ErrorKind::Unbound,
            format!("nothing is bound to it; call `bind(&{handle}, ...)` first"),
        )
    }

    pub fn blame(&self, error: Error) -> Error {
        error.context(format_args!("the symbol `{}`", self.name))
    }
}
