//! Chooses the parts of symbols that each kernel can have compiled in.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::freezables;
use super::parts::{NOT_SMALL, Parts, Place, Read, UNSUITED, Whole, follow};
use crate::analysis::{Decisions, Effect};
use crate::interface::freezable::PartOf;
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

/// Fills in what each kernel's plan says of its symbols, and gives the reads that may be of frozen parts.
pub fn choose<'d>(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &[Reference<'_>],
    decisions: impl Fn() -> &'d Decisions,
    kernels: (&[Reach], &mut [KernelPlan]),
    parts: &mut Parts<'_>,
) -> Vec<Read> {
    let changed: FxHashSet<_> = references
        .iter()
        .filter(|it| it.effect > Effect::Read)
        .filter_map(|it| it.slot)
        .collect();
    let read = |reference: &Reference<'_>| {
        let slot = reference.slot?;
        let place = || place_of(input.module, slots, slot, reference);
        match input
            .options
            .passing(&slots[slot].name)
            .or(slots[slot].is_frozen.then_some(Passing::Frozen))
        {
            Some(Passing::Frozen) => {
                let read = place().and_then(|(id, place)| parts.read(id, &place, None));
                Some((true, read))
            }
            None if !slots[slot].is_constant && changed.contains(&slot) => None,
            None if may_be_picked(input.module, slots, reference) => {
                let (used, is_divergent) = (reference.used.access.whole, reference.is_divergent);
                let picked = |place| parts.picked(&place, used, is_divergent, decisions());
                Some((false, place().and_then(picked)))
            }
            None => Some((false, Err(UNSUITED))),
            Some(_) => None,
        }
    };
    let reads: Vec<_> = references.iter().map(read).collect();

    for (reach, kernel) in kernels.0.iter().zip(kernels.1) {
        let mut by_slot = BTreeMap::<_, Vec<_>>::new();
        for &index in &reach.references {
            if let Some((slot, (is_asked, read))) =
                references[index].slot.zip(reads[index].as_ref())
            {
                by_slot.entry((slot, *is_asked)).or_default().push(read);
            }
        }
        let written: FxHashSet<_> = kernel
            .uses
            .iter()
            .filter(|it| it.may_write)
            .map(|it| it.slot)
            .collect();
        for ((slot, is_asked), reads) in by_slot {
            let obstacle = match () {
                () if input.options.has(Options::NO_OPTIMIZE) => Some(DISABLED),
                () if written.contains(&slot) => Some(WRITTEN),
                () => kernel
                    .pointers
                    .as_ref()
                    .is_some_and(|it| it.may_write)
                    .then_some(ALIASED),
            };
            let flaw = obstacle.or(reads.iter().find_map(|read| read.as_ref().err().copied()));
            kernel
                .unfrozen
                .extend(flaw.filter(|_| is_asked).map(|why| (slot, why.to_owned())));
            let candidates = reads
                .iter()
                .filter_map(|read| read.as_ref().ok())
                .flat_map(|read| &read.candidates);
            let wanted = candidates
                .clone()
                .filter(|it| obstacle.is_none() && (is_asked || it.decision.is_some()));
            let mut chosen = freezables(parts, PartOf::Slot(slot), wanted);
            let is_chosen = |part| chosen.binary_search_by_key(&part, |it| it.part).is_ok();
            let covers_slot = reads
                .iter()
                .all(|read| read.as_ref().is_ok_and(|read| read.is_covered))
                && candidates.clone().all(|it| is_chosen(it.pick.part));
            for part in &mut chosen {
                part.covers_slot = covers_slot;
            }
            if is_asked || input.options.has(Options::FREEZE) {
                kernel.frozen.extend(chosen);
            } else {
                kernel.worth_freezing.extend(chosen);
            }
        }
    }
    reads.into_iter().filter_map(|read| read?.1.ok()).collect()
}

/// The innermost place that a reference is known to read, with the expression that names it.
fn place_of(
    module: &Module,
    slots: Slots<'_>,
    slot: usize,
    reference: &Reference<'_>,
) -> Result<(ExprId, Place), &'static str> {
    let (name, used) = (reference.used.name, reference.used.access.whole);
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
