//! Sets the hidden arguments from the symbols' current values.

use std::ops::Range;
use std::sync::Arc;

use symbols_source::layout::Type;
use symbols_source::{Hidden, KernelPlan, Passing, Reason, SlotUse};

use super::extents::{live_addresses, set_extents};
use super::parameters::FIRST_USER_ARGUMENT;
use super::pointers::{Follower, foreign, set_absent};
use crate::driver::NdRange;
use crate::heap::Allocation;
use crate::queue::{Access, Bindings, Encoder, FaultSites, RangeSet};
use crate::store::{Address, Cell, Direct, Object, Storage};
use crate::symbol::Globals;
use crate::{Error, ErrorKind, Result};

/// A kernel's use of symbols, worked out once so that a launch costs nothing for those that it does not reach.
pub struct HiddenArguments {
    structs: Vec<StructArgument>,
    trailing: Vec<Trailing>,
    pub follower: Option<Follower>,
    /// The index of the record of faults, and what it takes to read that.
    faults: Option<(usize, Arc<FaultSites>)>,
    /// The index of the table of extents, in a checked build.
    extents: Option<usize>,
    /// Keeps the program's own symbols.
    _globals: Arc<Globals>,
}

/// The pointer to Rust's small symbols, or to the program's.
struct StructArgument {
    /// Among all the kernel's arguments.
    index: usize,
    program: Option<u64>,
    /// The bytes that the kernel reaches through the pointer.
    needed: Vec<Range<usize>>,
    /// The bytes that the kernel may change.
    written: Vec<Range<usize>>,
}

struct Trailing {
    /// Among all the kernel's arguments.
    index: usize,
    hidden: Hidden,
    address: Address,
    name: String,
    /// What a length counts. `None` for rows.
    element_bytes: Option<usize>,
    is_interleaved: bool,
    may_write: bool,
    /// Whether the kernel is also given its length.
    has_length: bool,
    is_optional: bool,
}

impl HiddenArguments {
    pub fn new(plan: &KernelPlan, globals: &Arc<Globals>) -> Self {
        let struct_argument = |index, program| {
            let members = |is_wanted: fn(&SlotUse) -> bool| {
                let slots = plan.uses.iter().filter(|used| {
                    used.reason.passing() == Passing::Pointer
                        && used.reason != Reason::OwnCopy
                        && is_wanted(used)
                });
                let own = slots
                    .map(|used| globals.slot(used.slot))
                    .filter(|(address, _)| address.program == program);
                own.filter_map(|(_, slot)| slot.storage.member())
                    .collect::<RangeSet>()
                    .ranges()
                    .to_vec()
            };
            StructArgument {
                index,
                program,
                needed: members(|_| true),
                written: members(|used| used.may_write),
            }
        };
        let mut arguments = Self {
            structs: vec![struct_argument(0, None)],
            trailing: Vec::new(),
            follower: None,
            faults: None,
            extents: None,
            _globals: globals.clone(),
        };
        let mut next = FIRST_USER_ARGUMENT + plan.parameters.len();
        for &hidden in &plan.hidden {
            let index = next;
            next += hidden.argument_count();
            if hidden == Hidden::Regions {
                arguments.follower = plan
                    .pointers
                    .as_ref()
                    .map(|used| Follower::new(index, used, globals));
                continue;
            }
            if let (Hidden::Fault, Some(legend)) = (hidden, &plan.fault_legend) {
                let kernel = symbols_source::as_written(&plan.name);
                let legend = legend.clone();
                arguments.faults = Some((index, Arc::new(FaultSites { kernel, legend })));
                continue;
            }
            if hidden == Hidden::Extents {
                arguments.extents = Some(index);
                continue;
            }
            let Some(number) = hidden.slot() else {
                arguments
                    .structs
                    .push(struct_argument(index, Some(globals.id)));
                continue;
            };
            let (address, slot) = globals.slot(number);
            let element_bytes = if let Type::Array(element, _) = &slot.ty {
                element.size_bytes()
            } else {
                None
            };
            let any = |has: fn(&SlotUse) -> bool| {
                plan.uses
                    .iter()
                    .any(|used| used.slot == number && has(used))
            };
            let (is_interleaved, may_write) =
                (any(|used| used.is_interleaved), any(|used| used.may_write));
            arguments.trailing.push(Trailing {
                index,
                hidden,
                address,
                name: slot.name.clone(),
                element_bytes,
                is_interleaved,
                may_write,
                is_optional: slot.storage == symbols_source::Storage::Buffer { is_optional: true },
                has_length: plan.hidden.contains(&Hidden::Length(number)),
            });
        }
        arguments
    }

    /// Sends staged writes on their way, and takes it that the kernel is about to run.
    #[inline]
    pub fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Setting> {
        for argument in &self.trailing {
            let setting = argument.set(storage, encoder, range, bindings);
            if setting
                .map_err(|error| error.context(format_args!("the symbol `{}`", argument.name)))?
                == Setting::NeedsUtility
            {
                return Ok(Setting::NeedsUtility);
            }
        }
        if let Some((index, _)) = self.faults {
            let record = match bindings.fault_record.take() {
                Some(unused) => unused,
                None => encoder.clean_record()?,
            };
            bindings.set_memory(index, &record, true)?;
            bindings.fault_record = Some(record);
        }
        self.structs
            .iter()
            .try_for_each(|argument| argument.set(storage, encoder, bindings))?;
        self.follower
            .iter()
            .try_for_each(|follower| follower.set(storage, encoder, bindings))?;
        if let Some(index) = self.extents {
            let live = self.follower.as_ref().map(|_| live_addresses(storage));
            set_extents(index, live.unwrap_or_default(), encoder, bindings)?;
        }
        Ok(Setting::Done)
    }

    /// Has `launch` send the kernel once [`set`](Self::set) is done, and reads its record of faults if it has one.
    #[inline]
    pub fn send(
        &self,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
        launch: impl FnOnce(&mut Encoder, &Bindings) -> Result<()>,
    ) -> Result<()> {
        match (&self.faults, bindings.fault_record.take()) {
            (Some((_, sites)), Some(record)) => {
                encoder.check_for_faults(&record, sites, |encoder| launch(encoder, bindings))
            }
            _ => launch(encoder, bindings),
        }
    }
}

/// How far setting arguments has got.
#[derive(PartialEq, Eq)]
pub enum Setting {
    Done,
    /// It must start again once the library's own kernels are built.
    NeedsUtility,
}

impl StructArgument {
    #[inline]
    fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        let Self {
            index,
            program,
            needed,
            written,
        } = self;
        if needed.is_empty() {
            return set_absent(*index, storage, encoder, bindings);
        }
        let small = &mut storage.stores.get(*program).ok_or_else(foreign)?.small;
        small
            .flushed_for(encoder, &mut storage.utility, needed)?
            .with(|memory, start_bytes| {
                let place =
                    |bytes: &Range<usize>| start_bytes + bytes.start..start_bytes + bytes.end;
                needed
                    .iter()
                    .for_each(|bytes| bindings.touch(memory, place(bytes), Access::Read));
                written
                    .iter()
                    .for_each(|bytes| bindings.touch(memory, place(bytes), Access::Update));
                bindings.set_untouched(*index, memory, start_bytes)
            })?;
        written
            .iter()
            .for_each(|bytes| small.invalidate(bytes.clone()));
        Ok(())
    }
}

impl Trailing {
    fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Setting> {
        let store = storage.stores.of(self.address).ok_or_else(foreign)?;
        let memory = match (self.hidden, &mut store.cells[self.address.index]) {
            (Hidden::Value(_), Cell::Member(bytes)) => {
                match store.small.known(encoder, bytes.clone()) {
                    // SAFETY: the parameter is a copy of the symbol.
                    Some(value) => unsafe { bindings.set_value(self.index, value) }?,
                    // SAFETY: as above.
                    None => unsafe {
                        bindings.set_awaited(self.index, store.small.fetch(encoder, bytes.clone())?)
                    },
                }
                return Ok(Setting::Done);
            }
            (Hidden::Table(_), Cell::Member(bytes)) => {
                let bytes = bytes.clone();
                store.copy_of(encoder, self.address.index, bytes)?
            }
            (Hidden::Length(_), Cell::Direct(direct)) => {
                return self.set_length(
                    self.element_bytes
                        .map_or(direct.rows, |bytes| direct.size_bytes / bytes),
                    bindings,
                );
            }
            (Hidden::Length(_), Cell::Bound(Some(Object::Buffer(view)))) => {
                return self
                    .set_length(view.bytes.len() / self.element_bytes.unwrap_or(1), bindings);
            }
            (_, Cell::Bound(Some(Object::Sampler(sampler)))) => {
                return bindings
                    .set_sampler(self.index, sampler)
                    .map(|()| Setting::Done);
            }
            (Hidden::Length(_), Cell::Scratch(scratch)) => {
                return self.set_length(
                    scratch.value_bytes.unwrap_or(0) / self.element_bytes.unwrap_or(1),
                    bindings,
                );
            }
            (Hidden::Length(_), Cell::Bound(None)) if self.is_optional => {
                return self.set_length(0, bindings);
            }
            (_, Cell::Bound(None)) if self.is_optional => {
                return bindings.set_null(self.index).map(|()| Setting::Done);
            }
            (_, Cell::Bound(Some(Object::Image(image)))) => &image.memory,
            (_, Cell::Bound(Some(Object::Buffer(view)))) => {
                return self.set_part(&view.allocation, view.bytes.clone(), bindings);
            }
            (_, Cell::Direct(direct)) if direct.is_unset() && !self.has_length => {
                return Err(Direct::unset_error());
            }
            (_, Cell::Direct(direct)) => {
                let size_bytes = direct.size_bytes;
                return self.set_part(direct.allocation(encoder)?, 0..size_bytes, bindings);
            }
            (_, Cell::Scratch(scratch)) => {
                match scratch.memory(encoder, &mut storage.utility, range, self.is_interleaved)? {
                    Some(memory) => memory,
                    None => return Ok(Setting::NeedsUtility),
                }
            }
            (_, Cell::Bound(None) | Cell::Member(_)) => {
                return Err(Error::new(
                    ErrorKind::Unbound,
                    format!(
                        "nothing is bound to it; call `bind(&{}, ...)` first",
                        self.name.replace('[', ".at(").replace(']', ")?")
                    ),
                ));
            }
        };
        bindings
            .set_memory(self.index, memory, self.may_write)
            .map(|()| Setting::Done)
    }

    #[inline]
    fn set_part(
        &self,
        allocation: &Allocation,
        bytes: Range<usize>,
        bindings: &mut Bindings,
    ) -> Result<Setting> {
        let set = |memory: &_, start: usize| {
            bindings.set_part(
                self.index,
                memory,
                start + bytes.start..start + bytes.end,
                self.may_write,
            )
        };
        allocation.with(set).map(|()| Setting::Done)
    }

    fn set_length(&self, length: usize, bindings: &mut Bindings) -> Result<Setting> {
        // SAFETY: the parameter is a `ulong`.
        unsafe { bindings.set_value(self.index, &(length as u64).to_ne_bytes()) }
            .map(|()| Setting::Done)
    }
}
