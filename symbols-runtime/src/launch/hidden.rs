//! Sets a kernel's hidden arguments from the symbols' current values.
//!
//! OpenCL 1.2 has no device globals, so the translator turns each symbol that a kernel reaches into parameters. With a
//! small symbol `TOTAL` and a slice symbol `TABLE`, `kernel void k(int n)` becomes roughly:
//!
//! ```text
//! kernel void k(global struct symbols *all,   // Rust's small symbols, among them TOTAL
//!               int n,                        // the user's arguments
//!               global float *TABLE,          // the other hidden arguments, in the order of `KernelPlan::hidden`
//!               ulong TABLE_length)
//! ```
//!
//! [`HiddenArguments::new`] reads the kernel's plan once, and sorts the hidden parameters by what fills them:
//!
//! | Parameter | Filled by |
//! |---|---|
//! | A pointer to the struct of Rust's small symbols, or of the program's | [`StructArgument`] |
//! | One slot's memory, length, sampler or value | [`SlotArgument`] |
//! | The regions that stored pointers lead into | [`RegionArguments`] |
//! | The record in which a failed `assert` or check is noted | [`FaultArgument`] |
//! | The table of sizes for a checked build | [`set_extents`] |
//!
//! A launch then only walks these lists, so it costs nothing for the symbols that its kernel does not reach. Setting an
//! argument also keeps the host's copy of the small symbols right: what the kernel needs is sent first, and what it may
//! change is marked as stale.

use std::ops::Range;
use std::sync::Arc;

use symbols_source::{Hidden, KernelPlan, Passing, Reason, as_written};

use super::args::Args;
use super::extents::{live_addresses, set_extents};
use super::parameters::FIRST_USER_ARGUMENT;
use super::pointers::{RegionArguments, set_absent};
use super::slots::{Setting, SlotArgument};
use crate::driver::NdRange;
use crate::place::Globals;
use crate::queue::{Access, Bindings, Encoder, FaultSites, RangeSet};
use crate::store::Storage;
use crate::{Error, Result};

/// One kernel's hidden parameters. Every `index` here counts among all the kernel's arguments.
pub struct HiddenArguments {
    structs: Vec<StructArgument>,
    slots: Vec<SlotArgument>,
    regions: Option<RegionArguments>,
    fault: Option<FaultArgument>,
    /// The index of the table of extents, in a checked build.
    extents_index: Option<usize>,
    /// This keeps the program's own symbols alive for as long as the kernel is.
    _globals: Arc<Globals>,
}

/// The pointer to a struct of small symbols.
struct StructArgument {
    index: usize,
    /// The program that declares the symbols, or `None` for Rust's.
    program: Option<u64>,
    /// The bytes that the kernel reaches through the pointer.
    needed: Vec<Range<usize>>,
    /// The bytes that the kernel may change.
    written: Vec<Range<usize>>,
}

/// The pointer to a launch's record of faults.
struct FaultArgument {
    index: usize,
    /// What it takes to turn a record into a message.
    sites: Arc<FaultSites>,
}

impl HiddenArguments {
    pub fn new(plan: &KernelPlan, globals: &Arc<Globals>) -> Self {
        let mut arguments = Self {
            structs: vec![StructArgument::new(0, None, plan, globals)],
            slots: Vec::new(),
            regions: None,
            fault: None,
            extents_index: None,
            _globals: globals.clone(),
        };
        let mut index = FIRST_USER_ARGUMENT + plan.parameters.len();
        for &hidden in &plan.hidden {
            match (hidden, hidden.slot()) {
                (_, Some(slot)) => {
                    let argument = SlotArgument::new(index, hidden, slot, plan, globals);
                    arguments.slots.push(argument);
                }
                (Hidden::Regions, _) => {
                    arguments.regions = RegionArguments::new(index, plan, globals)
                }
                (Hidden::Fault, _) if plan.fault_legend.is_some() => {
                    arguments.fault = FaultArgument::new(index, plan)
                }
                (Hidden::Extents, _) => arguments.extents_index = Some(index),
                _ => {
                    let argument = StructArgument::new(index, Some(globals.id), plan, globals);
                    arguments.structs.push(argument);
                }
            }
            index += hidden.argument_count();
        }
        arguments
    }

    /// Moves memory into the regions, if the kernel follows stored pointers. This must come before any argument is set.
    #[inline]
    pub fn prepare(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        args: &dyn Args,
    ) -> Result<()> {
        match &self.regions {
            Some(regions) => regions.prepare(storage, encoder, args),
            None => Ok(()),
        }
    }

    /// Sets all the hidden arguments, once the user's are set.
    ///
    /// The slots come first, because one of them can still fail or put the launch off. The later steps mark bytes as
    /// stale, on the assumption that the kernel is about to run.
    #[inline]
    pub fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        range: &NdRange,
        bindings: &mut Bindings,
    ) -> Result<Setting> {
        for slot in &self.slots {
            let setting = slot.set(storage, encoder, range, bindings);
            if setting.map_err(|error| slot.blame(error))? == Setting::NeedsUtility {
                return Ok(Setting::NeedsUtility);
            }
        }
        if let Some(fault) = &self.fault {
            fault.set(encoder, bindings)?;
        }
        for argument in &self.structs {
            argument.set(storage, encoder, bindings)?;
        }
        if let Some(regions) = &self.regions {
            regions.set(storage, encoder, bindings)?;
        }
        if let Some(index) = self.extents_index {
            let live = match self.regions {
                Some(_) => live_addresses(storage),
                None => Vec::new(),
            };
            set_extents(index, live, encoder, bindings)?;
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
        if let Some(fault) = &self.fault
            && let Some(record) = bindings.fault_record.take()
        {
            encoder.check_for_faults(&record, &fault.sites, |encoder| launch(encoder, bindings))
        } else {
            launch(encoder, bindings)
        }
    }
}

impl StructArgument {
    fn new(index: usize, program: Option<u64>, plan: &KernelPlan, globals: &Globals) -> Self {
        let mut needed = RangeSet::default();
        let mut written = RangeSet::default();
        for used in &plan.uses {
            let (address, slot) = globals.slot(used.slot);
            let is_through_struct =
                used.reason.passing() == Passing::Pointer && used.reason != Reason::OwnCopy;
            if is_through_struct
                && address.program == program
                && let Some(bytes) = slot.storage.member()
            {
                needed.insert(bytes.clone());
                if used.may_write {
                    written.insert(bytes);
                }
            }
        }
        Self {
            index,
            program,
            needed: needed.ranges().to_vec(),
            written: written.ranges().to_vec(),
        }
    }

    #[inline]
    fn set(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        bindings: &mut Bindings,
    ) -> Result<()> {
        if self.needed.is_empty() {
            return set_absent(self.index, storage, encoder, bindings);
        }
        let store = storage
            .stores
            .get(self.program)
            .ok_or_else(Error::foreign_stream)?;
        let allocation = store
            .small
            .flushed_for(encoder, &mut storage.utility, &self.needed)?;
        allocation.with(|memory, start_bytes| {
            let in_memory =
                |bytes: &Range<usize>| start_bytes + bytes.start..start_bytes + bytes.end;
            for bytes in &self.needed {
                bindings.touch(memory, in_memory(bytes), Access::Read);
            }
            for bytes in &self.written {
                bindings.touch(memory, in_memory(bytes), Access::Update);
            }
            bindings.set_untouched(self.index, memory, start_bytes)
        })?;
        for bytes in &self.written {
            store.small.invalidate(bytes.clone());
        }
        Ok(())
    }
}

impl FaultArgument {
    fn new(index: usize, plan: &KernelPlan) -> Option<Self> {
        let sites = FaultSites {
            kernel: as_written(&plan.name),
            legend: plan.fault_legend.clone()?,
        };
        Some(Self {
            index,
            sites: Arc::new(sites),
        })
    }

    #[inline]
    fn set(&self, encoder: &mut Encoder, bindings: &mut Bindings) -> Result<()> {
        // An attempt that did not launch has left its record clean.
        let record = match bindings.fault_record.take() {
            Some(unused) => unused,
            None => encoder.clean_record()?,
        };
        bindings.set_memory(self.index, &record, true)?;
        bindings.fault_record = Some(record);
        Ok(())
    }
}
