//! Sets the hidden arguments from the symbols' current values.

use std::ops::Range;

use symbols_source::layout::Type;
use symbols_source::{Hidden, KernelPlan, Slot};

use super::bindings::Bindings;
use super::parameters::FIRST_USER_ARGUMENT;
use crate::driver::NdRange;
use crate::storage::{Cell, Object, Storage};
use crate::stream::Lane;
use crate::{Error, ErrorKind, Result};

/// A kernel's use of symbols, worked out once so that a launch costs nothing for those that it does not reach.
pub struct HiddenArguments {
    uses_struct: bool,
    /// The bytes of the symbol struct that it may change.
    written: Vec<Range<usize>>,
    trailing: Vec<Trailing>,
}

struct Trailing {
    /// Among all the kernel's arguments.
    index: usize,
    hidden: Hidden,
    slot: usize,
    name: String,
    /// What a length counts. `None` for rows.
    element_bytes: Option<usize>,
    is_interleaved: bool,
}

impl HiddenArguments {
    pub fn new(plan: &KernelPlan, slots: &[Slot]) -> Self {
        let members = || {
            plan.uses.iter().filter_map(|used| match &slots[used.slot].storage {
                symbols_source::Storage::Member(bytes) => Some((bytes.clone(), used.may_write)),
                _ => None,
            })
        };
        let trailing =
            plan.hidden.iter().zip(FIRST_USER_ARGUMENT + plan.parameters.len()..).filter_map(|(&hidden, index)| {
                let slot = hidden.slot()?;
                let element_bytes =
                    if let Type::Array(element, _) = &slots[slot].ty { element.size_bytes() } else { None };
                let is_interleaved = plan.uses.iter().any(|used| used.slot == slot && used.is_interleaved);
                Some(Trailing { index, hidden, slot, name: slots[slot].name.clone(), element_bytes, is_interleaved })
            });
        Self {
            uses_struct: members().next().is_some(),
            written: members().filter_map(|(bytes, may_write)| may_write.then_some(bytes)).collect(),
            trailing: trailing.collect(),
        }
    }

    /// Sends staged writes on their way, and takes it that the kernel is about to run.
    pub fn set(&self, storage: &mut Storage, lane: &mut Lane, range: &NdRange, bindings: &mut Bindings) -> Result<()> {
        for argument in &self.trailing {
            argument
                .set(storage, lane, range, bindings)
                .map_err(|error| error.context(format_args!("the symbol `{}`", argument.name)))?;
        }
        let small = &mut storage.rust.small;
        bindings.set_memory(0, if self.uses_struct { Some(small.flushed(lane)?) } else { None })?;
        for bytes in &self.written {
            small.invalidate(bytes.clone());
        }
        Ok(())
    }
}

impl Trailing {
    fn set(&self, storage: &mut Storage, lane: &mut Lane, range: &NdRange, bindings: &mut Bindings) -> Result<()> {
        let cell = &mut storage.rust.cells[self.slot];
        let memory = match (self.hidden, cell) {
            (Hidden::Length(_), Cell::Direct(direct)) => {
                return self
                    .set_length(self.element_bytes.map_or(direct.rows, |bytes| direct.size_bytes / bytes), bindings);
            }
            (Hidden::Length(_), Cell::Bound(Some(Object::Memory(memory)))) => {
                return self.set_length(memory.size_bytes / self.element_bytes.unwrap_or(1), bindings);
            }
            (_, Cell::Bound(Some(Object::Sampler(sampler)))) => return bindings.set_sampler(self.index, sampler, lane),
            (_, Cell::Bound(Some(Object::Memory(memory)))) => memory,
            (_, Cell::Direct(direct)) => direct.memory(lane)?,
            (_, Cell::Scratch(scratch)) => scratch.memory(lane, &mut storage.utility, range, self.is_interleaved)?,
            (_, Cell::Bound(None) | Cell::Member(_)) => {
                return Err(Error::new(
                    ErrorKind::Unbound,
                    format!("nothing is bound to it; call `bind(&{}, ...)` first", self.name),
                ));
            }
        };
        bindings.set_memory(self.index, Some(memory))
    }

    fn set_length(&self, length: usize, bindings: &mut Bindings) -> Result<()> {
        // SAFETY: the parameter is a `ulong`.
        unsafe { bindings.set_value(self.index, &(length as u64).to_ne_bytes()) }
    }
}
