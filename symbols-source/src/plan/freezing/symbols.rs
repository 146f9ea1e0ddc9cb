//! Chooses the parts of symbols that each kernel can have compiled in.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::freezables;
use super::parts::{NOT_SMALL, Parts, Place, Read, UNSUITED, Whole, follow};
use crate::analysis::{Decisions, Effect};
use crate::interface::freezable::{Freezable, PartOf};
use crate::interface::launch::{KernelPlan, Passing};
use crate::plan::passing::Reach;
use crate::plan::{Input, Reference, Slots};
use crate::settings::options::Options;
use crate::syntax::{ExprId, Module};

const WRITTEN: &str = "the kernel may write to it";
const ESCAPES: &str = "a pointer to it is made";
const ALIASED: &str = "the kernel may write through a stored pointer, which could lead to it";
const DISABLED: &str = "optimisations are off";

/// Whether the reference reads something that the library could pick, so that decisions are worth finding.
fn may_be_picked(module: &Module, slots: Slots<'_>, reference: &Reference<'_>) -> bool {
    let ty = module[reference.used.access.whole].ty;
    reference.effect == Effect::Read
        && reference
            .slot
            .is_some_and(|slot| slots[slot].storage.member().is_some())
        && (module.types.is_integral(ty) || module.types.record(ty).is_some())
}

/// What one reference to a symbol could have frozen.
pub struct SymbolRead {
    slot: usize,
    /// Whether the user has asked for the symbol to be frozen.
    is_asked: bool,
    /// The error says why nothing can be frozen there.
    pub read: Result<Read, &'static str>,
}

/// Finds what each reference could have frozen. One whose symbol is out of the question has `None`.
pub fn reads<'d>(
    Input {
        module, options, ..
    }: Input<'_>,
    slots: Slots<'_>,
    references: &[Reference<'_>],
    decisions: impl Fn() -> &'d Decisions,
    parts: &mut Parts<'_>,
) -> Vec<Option<SymbolRead>> {
    let changed: FxHashSet<_> = references
        .iter()
        .filter(|it| it.effect > Effect::Read)
        .filter_map(|it| it.slot)
        .collect();
    let of_reference = |reference: &Reference<'_>| {
        let slot = reference.slot?;
        let is_asked = match options.passing(&slots[slot].name) {
            Some(Passing::Frozen) => true,
            Some(_) => return None,
            None => slots[slot].is_frozen,
        };
        let place = || place_of(module, slots, slot, reference);
        let read = if is_asked {
            place().and_then(|(id, place)| parts.read(id, &place, None))
        } else if !slots[slot].is_constant && changed.contains(&slot) {
            return None;
        } else if may_be_picked(module, slots, reference) {
            let used = reference.used.access.whole;
            place()
                .and_then(|place| parts.picked(&place, used, reference.is_divergent, decisions()))
        } else {
            Err(UNSUITED)
        };
        Some(SymbolRead {
            slot,
            is_asked,
            read,
        })
    };
    references.iter().map(of_reference).collect()
}

/// Fills in what a kernel's plan says of its symbols. `all` is the result of [`reads`].
pub fn choose(
    input: Input<'_>,
    parts: &Parts<'_>,
    all: &[Option<SymbolRead>],
    reach: &Reach,
    kernel: &mut KernelPlan,
) {
    let mut by_slot: BTreeMap<usize, Vec<&SymbolRead>> = BTreeMap::new();
    for &index in &reach.references {
        if let Some(read) = &all[index] {
            by_slot.entry(read.slot).or_default().push(read);
        }
    }
    let written = kernel.uses.iter().filter(|it| it.may_write);
    let written: FxHashSet<_> = written.map(|it| it.slot).collect();
    let is_aliased = kernel.pointers.as_ref().is_some_and(|it| it.may_write);
    for (slot, reads) in by_slot {
        let is_asked = reads[0].is_asked;
        let obstacle = if input.options.has(Options::NO_OPTIMIZE) {
            Some(DISABLED)
        } else if written.contains(&slot) {
            Some(WRITTEN)
        } else if is_aliased {
            Some(ALIASED)
        } else {
            None
        };
        let flaw = reads.iter().find_map(|it| it.read.as_ref().err().copied());
        if is_asked && let Some(why) = obstacle.or(flaw) {
            kernel.unfrozen.push((slot, why.to_owned()));
        }
        if obstacle.is_some() {
            continue;
        }
        let chosen = of_slot(parts, slot, is_asked, &reads);
        if is_asked || input.options.has(Options::FREEZE) {
            kernel.frozen.extend(chosen);
        } else {
            kernel.worth_freezing.extend(chosen);
        }
    }
}

/// The parts to freeze, given all of a kernel's reads of one slot. Unasked, only those are that decide something.
fn of_slot(
    parts: &Parts<'_>,
    slot: usize,
    is_asked: bool,
    reads: &[&SymbolRead],
) -> Vec<Freezable> {
    let candidates = reads
        .iter()
        .flat_map(|it| &it.read)
        .flat_map(|read| &read.candidates);
    let wanted = candidates
        .clone()
        .filter(|it| is_asked || it.decision.is_some());
    let mut chosen = freezables(parts, PartOf::Slot(slot), wanted);
    let is_chosen = |part| chosen.binary_search_by_key(&part, |it| it.part).is_ok();
    let is_covered = |it: &&SymbolRead| it.read.as_ref().is_ok_and(|read| read.is_covered);
    let covers_slot =
        reads.iter().all(is_covered) && candidates.clone().all(|it| is_chosen(it.pick.part));
    for part in &mut chosen {
        part.covers_slot = covers_slot;
    }
    chosen
}

/// The innermost place that a reference is known to read, with the expression that names it.
fn place_of(
    module: &Module,
    slots: Slots<'_>,
    slot: usize,
    reference: &Reference<'_>,
) -> Result<(ExprId, Place), &'static str> {
    let name = reference.used.name;
    let used = reference.used.access.whole;
    if slots[slot].storage.member().is_none() {
        return Err(NOT_SMALL);
    }
    if reference.effect != Effect::Read || module[name].context.in_block {
        return Err(ESCAPES);
    }
    if module.types.qualifiers(module[used].ty).is_volatile {
        return Err(UNSUITED);
    }
    let symbol = Place {
        whole: Whole::Slot(slot),
        whole_bytes: slots[slot].ty.size_bytes(),
        ty: module[name].ty,
        offset_bytes: 0,
        name: slots[slot].name.clone(),
    };
    Ok(follow(module, symbol, name, used))
}
