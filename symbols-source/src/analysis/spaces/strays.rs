//! Memory that is read as another type than it was written as.
//!
//! A *stray* is a viewed or hidden slot that nothing of its own type feeds, as when a comparator takes a struct for its first
//! member. Its addresses can only have come from other such slots, so it takes their space.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Class, Term};
use super::flows::{Flows, NO_CAUSE};
use super::memory::{Memory, Storing};
use super::puns::{Hidden, Pun, Side};
use crate::layout::Space;
use crate::syntax::TypeId;

fn strays(Flows { puns, classes, .. }: &Flows<'_>) -> Vec<Pun> {
    let fed: FxHashSet<_> = puns
        .slots
        .iter()
        .filter(|it| it.side == Side::Object)
        .map(|it| it.key)
        .collect();
    let is_stray = |pun: &Pun, class: &Class| {
        let is_only_loaded =
            is_bare_view(pun) && !fed.contains(&pun.key) && !puns.stored.contains(&pun.target);
        (class.is_followed || class.is_compared) && (class.is_empty() || is_only_loaded)
    };
    puns.slots
        .iter()
        .copied()
        .filter(|pun| classes.class(pun.term).is_some_and(|it| is_stray(pun, it)))
        .collect()
}

/// Whether the slot is a view of a pointer that is in no struct. A member may well be one that is only ever null.
fn is_bare_view(pun: &Pun) -> bool {
    pun.side == Side::View && matches!(pun.key, Hidden::Pointer(_))
}

/// A write through a stray could be through any hidden pointer. This must come before tables are told from symbols.
pub fn note_stray_writes(flows: &mut Flows<'_>) {
    let is_written = |pun: &Pun| {
        flows
            .classes
            .class(pun.term)
            .is_some_and(|class| class.is_written)
    };
    if strays(flows).iter().any(is_written) {
        for pun in &flows.puns.slots {
            flows.classes.mark_written(pun.term);
        }
    }
}

/// Gives each stray its space, or reports that it could have several.
pub fn place_strays(flows: &mut Flows<'_>, memory: &Memory) {
    // A source that the driver takes as it is keeps its meaning.
    if memory.storing == Storing::No && !flows.classes.has_inferred() {
        return;
    }
    let mut by_target: FxHashMap<TypeId, BTreeSet<Space>> = FxHashMap::default();
    let mut of_all = BTreeSet::new();
    for pun in &flows.puns.slots {
        for space in Space::ALL {
            if flows.classes.has_space(pun.term, space) {
                by_target.entry(pun.target).or_default().insert(space);
                of_all.insert(space);
            }
        }
    }
    let mut refused = FxHashSet::default();
    for pun in strays(flows) {
        let alike = by_target.get(&pun.target);
        let spaces = alike.unwrap_or(&of_all);
        let can_mix = spaces.iter().eq(&[Space::Global, Space::Constant])
            || flows.module.language.driver_space == Space::Generic;
        let is_ambiguous = is_bare_view(&pun) || (pun.side == Side::View && alike.is_some());
        if spaces.len() < 2 || can_mix {
            for &space in spaces {
                flows.unify(pun.term, Term::Fixed(space), pun.place);
            }
        } else if is_ambiguous && refused.insert(pun.place) {
            let message = "cannot tell which address space a pointer has that is read through this cast or `void *`; write it in the pointer's type, as in `global int *`, which in C is `__global int *`";
            flows.faults.push(flows.module.fault(pun.place, message));
        } else if flows.classes.is_empty(pun.term) {
            // It was most likely cleared as bytes, and not every driver's `private` null is zero.
            flows.unify(pun.term, Term::Fixed(Space::Global), pun.place);
        }
    }
    // A number that is kept in a `void *` must compare equal to one that has been stored.
    if memory.storing == Storing::Yes {
        for term in flows.classes.numbers() {
            flows.unify(term, Term::Fixed(Space::Global), NO_CAUSE);
        }
    }
}
