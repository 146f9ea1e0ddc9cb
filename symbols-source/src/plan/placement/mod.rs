//! Gives each variable that is taken from the driver its bytes, and works out what they start as.

mod layouts;
mod symbols;
mod tables;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Input;
use super::initial::{Deferred, Evaluation, Link, no_address};
use super::lifting::{Fate, Lifting};
use super::pointers::encoded;
use crate::interface::catalog::Storage;
use crate::interface::launch::{ProgramSlot, Relocation};
use crate::syntax::{Id, Table, Target, Variable};
use crate::text::diagnostic::Fault;

/// Where a variable that has been taken over is.
#[derive(Clone, Copy)]
pub struct Home {
    pub slot: usize,
    /// The distance from the start of the buffer that holds the slot.
    pub offset_bytes: usize,
}

pub struct Placement {
    pub homes: Table<Variable, Option<Home>>,
    /// The program's own slots, whose numbers follow the catalog's.
    pub slots: Vec<ProgramSlot>,
    /// The slot that holds the lifted tables.
    pub tables: Option<usize>,
    /// Where each table, string and compound literal is in that slot.
    pub offsets_bytes: FxHashMap<Target, usize>,
    /// How many of that slot's first bytes are text.
    pub text_bytes: usize,
    /// The values that only the device can work out, by the variable whose initialiser has them.
    pub deferred: BTreeMap<Id<Variable>, Vec<Deferred>>,
}

pub fn place(
    input: Input<'_>,
    lifting: &Lifting,
    progress: &dyn Fn(f32),
    faults: &mut Vec<Fault>,
) -> Placement {
    let module = input.module;
    let mut placement = Placement {
        homes: module.variables.blank(),
        slots: Vec::new(),
        tables: None,
        offsets_bytes: FxHashMap::default(),
        text_bytes: 0,
        deferred: BTreeMap::new(),
    };
    let symbols = layouts::with_fate(input, lifting, Fate::Symbol, faults);
    let tables = layouts::with_fate(input, lifting, Fate::Lifted, faults);
    let entries = tables::entries(module, &symbols, &tables);
    let mut evaluation = Evaluation::new(module);
    symbols::place(
        input,
        lifting,
        symbols,
        &mut placement,
        &mut evaluation,
        faults,
    );
    if faults.is_empty()
        && let Err(fault) = tables::place(
            input,
            lifting,
            &entries,
            &mut placement,
            &mut evaluation,
            progress,
        )
    {
        faults.push(fault);
    }
    if faults.is_empty() {
        for link in &evaluation.links {
            if let Err(fault) = placement.resolve(input, lifting, link) {
                faults.push(fault);
            }
        }
    }
    placement.deferred = evaluation.deferred;
    placement
}

impl Placement {
    /// Completes a pointer in an initial value, or leaves that to the runtime if it chooses the regions.
    fn resolve(&mut self, input: Input<'_>, lifting: &Lifting, link: &Link) -> Result<(), Fault> {
        let Some((target, start_bytes)) = self.locate(input, lifting, link.target) else {
            return Err(no_address(input.module, link.token));
        };
        let size_bytes = input.module.types.pointer_size_bytes;
        let own = &mut self.slots[link.slot];
        let pointer = &mut own.initial[link.at_bytes..][..size_bytes];
        let mut written = [0; 8];
        written[..size_bytes].copy_from_slice(pointer);
        let offset_bytes = i64::from_le_bytes(written).wrapping_add(start_bytes as i64);
        let bits = if lifting.has_regions {
            own.relocations.push(Relocation {
                at_bytes: link.at_bytes,
                target,
            });
            offset_bytes as u64
        } else {
            encoded(offset_bytes, size_bytes)
        };
        pointer.copy_from_slice(&bits.to_le_bytes()[..size_bytes]);
        Ok(())
    }

    /// The slot that holds a pointer's target, and the target's offset in bytes there.
    fn locate(
        &self,
        input: Input<'_>,
        lifting: &Lifting,
        target: Target,
    ) -> Option<(usize, usize)> {
        if let Some(tables) = self.tables
            && let Some(&offset_bytes) = self.offsets_bytes.get(&target)
        {
            return Some((tables, offset_bytes));
        }
        if !lifting.has_regions {
            return None;
        }
        match target {
            Target::Variable(id) => Some((self.homes[id]?.slot, 0)),
            Target::Slot(slot) => match input.environment.catalog.slots[slot].storage {
                Storage::Member(_) | Storage::Own => Some((slot, 0)),
                _ => None,
            },
            _ => None,
        }
    }
}
