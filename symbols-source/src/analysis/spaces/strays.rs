//! Pointers that no address is seen to reach, and that need not be `private` for all that.
//!
//! One that is read through `void *` or a cast may have been stored as another type, as when a comparator takes a struct
//! for its first member. It can then only have come from another slot that is reached in such a way.

use super::classes::Term;
use super::flows::Flows;
use super::memory::{Memory, Storing};
use crate::layout::Space;
use crate::sorting::distinct;
use crate::syntax::{ExprId, Id};

fn strays(flows: &Flows<'_>) -> Vec<(Term, ExprId)> {
    let is_stray = |term| flows.classes.class(term).is_some_and(|class| class.is_empty() && class.is_followed);
    flows.punned.iter().copied().filter(|&(term, _)| is_stray(term)).collect()
}

/// Comes before it is settled which variables nothing writes to.
pub fn note_stray_writes(flows: &mut Flows<'_>) {
    if strays(flows).iter().any(|&(term, _)| flows.classes.class(term).is_some_and(|class| class.is_written)) {
        flows.punned.iter().for_each(|&(term, _)| flows.classes.mark_written(term));
    }
}

/// A source that the driver takes as it is keeps its meaning.
pub fn place_strays(flows: &mut Flows<'_>, memory: &Memory) {
    if memory.storing == Storing::No && !flows.classes.has_inferred() {
        return;
    }
    let has = |term, space| match flows.classes.class(term) {
        Some(class) => class.origins[space as usize].is_some(),
        None => term == Term::Fixed(space),
    };
    let spaces = Space::ALL.into_iter().filter(|&space| flows.punned.iter().any(|&(term, _)| has(term, space)));
    let spaces: Vec<_> = spaces.collect();
    let is_clear = spaces.len() < 2 || spaces == [Space::Global, Space::Constant];
    let strays = strays(flows);
    if !is_clear && flows.module.language.driver_space != Space::Generic {
        let message = "cannot tell which address space a pointer has that is read through this cast or `void *`; write it in the pointer's type, as in `global int *`, which in C is `__global int *`";
        let places = distinct(strays.iter().map(|&(_, place)| place));
        return flows.faults.extend(places.into_iter().map(|place| flows.module.fault(place, message)));
    }
    for (term, place) in strays {
        spaces.iter().for_each(|&space| flows.unify(term, Term::Fixed(space), place));
    }
    // A number that is kept in a `void *` must compare equal to one that has been stored.
    for term in flows.classes.numbers().into_iter().filter(|_| memory.storing == Storing::Yes) {
        flows.unify(term, Term::Fixed(Space::Global), Id::new(0));
    }
}
