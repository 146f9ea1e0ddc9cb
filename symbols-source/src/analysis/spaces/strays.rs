//! Memory that is read as another type than it was written as.
//!
//! A *stray* is a viewed or hidden slot that nothing of its own type feeds, as when a comparator takes a struct for its first
//! member. Its addresses can only have come from other such slots, so it takes their space.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Class, Term};
use super::flows::Flows;
use super::memory::{Memory, Storing};
use super::puns::{Hidden, Pun, Side};
use crate::layout::Space;
use crate::syntax::{Id, TypeId};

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

/// Whether it is a view of a pointer that is in no struct. A member may well be one that is only ever null.
fn is_bare_view(pun: &Pun) -> bool {
    pun.side == Side::View && matches!(pun.key, Hidden::Pointer(_))
}

/// Comes before it is settled which variables nothing writes to.
pub fn note_stray_writes(flows: &mut Flows<'_>) {
    if strays(flows).iter().any(|pun| {
        flows
            .classes
            .class(pun.term)
            .is_some_and(|class| class.is_written)
    }) {
        flows
            .puns
            .slots
            .iter()
            .for_each(|pun| flows.classes.mark_written(pun.term));
    }
}

/// A source that the driver takes as it is keeps its meaning.
pub fn place_strays(flows: &mut Flows<'_>, memory: &Memory) {
    if memory.storing == Storing::No && !flows.classes.has_inferred() {
        return;
    }
    // The spaces of the pointers that are hidden or viewed, by their target and all together.
    let mut known: FxHashMap<Option<TypeId>, [bool; Space::ALL.len()]> = FxHashMap::default();
    for pun in &flows.puns.slots {
        let has = |&space: &Space| match flows.classes.class(pun.term) {
            Some(class) => class.origins[space as usize].is_some(),
            None => pun.term == Term::Fixed(space),
        };
        for space in Space::ALL.into_iter().filter(has) {
            [Some(pun.target), None]
                .into_iter()
                .for_each(|key| known.entry(key).or_default()[space as usize] = true);
        }
    }
    let mut refused = FxHashSet::default();
    for pun in strays(flows) {
        let alike = known.get(&Some(pun.target));
        let found = alike.or(known.get(&None)).copied().unwrap_or_default();
        let spaces: Vec<_> = Space::ALL
            .into_iter()
            .filter(|&space| found[space as usize])
            .collect();
        let can_mix = spaces == [Space::Global, Space::Constant]
            || flows.module.language.driver_space == Space::Generic;
        if spaces.len() < 2 || can_mix {
            spaces
                .into_iter()
                .for_each(|space| flows.unify(pun.term, Term::Fixed(space), pun.place));
        } else if (is_bare_view(&pun) || (pun.side == Side::View && alike.is_some()))
            && refused.insert(pun.place)
        {
            let message = "cannot tell which address space a pointer has that is read through this cast or `void *`; write it in the pointer's type, as in `global int *`, which in C is `__global int *`";
            flows.faults.push(flows.module.fault(pun.place, message));
        } else if flows.classes.class(pun.term).is_some_and(Class::is_empty) {
            // It was most likely cleared as bytes, and not every driver's `private` null is zero.
            flows.unify(pun.term, Term::Fixed(Space::Global), pun.place);
        }
    }
    // A number that is kept in a `void *` must compare equal to one that has been stored.
    for term in flows
        .classes
        .numbers()
        .into_iter()
        .filter(|_| memory.storing == Storing::Yes)
    {
        flows.unify(term, Term::Fixed(Space::Global), Id::new(0));
    }
}
