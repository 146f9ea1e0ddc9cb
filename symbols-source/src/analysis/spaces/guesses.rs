//! Refuses a pointer that is made of an integer, if its inferred space may be wrong.
//!
//! In `(int *)bits` the space is sure if `bits` was followed from a pointer, or if no address of another space ever
//! becomes an integer. CUDA has no way to write a space, so there such a cast is `global` if only `global` pointers ever
//! become integers.

use rustc_hash::FxHashSet;

use super::Spaces;
use super::classes::{Class, Term};
use super::integers::{Address, Integers, ToInteger, ToPointer, is_void_pointer};
use super::memory::Storing;
use crate::analysis::is_address;
use crate::layout::Space;
use crate::settings::device::Device;
use crate::syntax::{ExprId, ExprKind, Module};
use crate::text::diagnostic::Fault;

/// The errors for the pointers whose space would be a guess.
pub fn find(module: &Module, spaces: &Spaces, integers: &Integers, device: &Device) -> Vec<Fault> {
    let judge = Judge::new(module, spaces, integers, device);
    let mut faults = Vec::new();
    for &cast in &integers.to_pointers {
        if judge.is_guess(cast) {
            let advice = if is_in_cuda(module, cast.expression) {
                "keep an offset in the integer and add it to a pointer, as in `(int *)((char *)base + offset)`"
            } else {
                "write it in the pointer's type, as in `(global int *)`, which in C is `(__global int *)`"
            };
            let message =
                format!("cannot tell which address space this integer points to; {advice}");
            faults.push(module.fault(cast.expression, message));
        }
    }
    let is_sentinel = |&term: &Term| spaces.classes.class(term).is_some_and(|it| it.is_sentinel);
    for &(comparison, terms) in &integers.comparisons {
        // Pointers into different memory are compared as equal only if both are null.
        let may_be_number = integers.has_sentinels || terms.iter().any(is_sentinel);
        if spaces.infers && may_be_number && is_across_spaces(module, spaces, comparison, terms) {
            let message = "these point to different address spaces, and either could be a number such as `(void *)-1`; compare them as integers";
            faults.push(module.fault(comparison, message));
        }
    }
    faults
}

/// Whether CUDA code makes a generic pointer of an integer. That is no guess, but the atomics do not take it.
pub fn has_generic_cuda_cast(module: &Module, spaces: &Spaces, integers: &Integers) -> bool {
    integers.to_pointers.iter().any(|cast| {
        is_in_cuda(module, cast.expression)
            && possible(module, spaces, cast.expression, cast.term).contains(&Space::Generic)
    })
}

/// CUDA's casts of an integer of unknown origin, if every address that the program can hold in one is `global`.
pub fn global_casts(module: &Module, spaces: &Spaces, integers: &Integers) -> FxHashSet<ExprId> {
    let is_global = |cast: &ToInteger| {
        let all = possible(module, spaces, cast.expression, cast.term);
        all.iter().all(|&space| space == Space::Global)
    };
    let has_other_sources = spaces.found.hides_pointers
        || converts_without_casts(module)
        || spaces.memory.storing == Storing::Yes
        || !integers.to_integers.iter().all(is_global);
    if has_other_sources {
        return FxHashSet::default();
    }
    let casts = integers.to_pointers.iter().map(|cast| cast.expression);
    casts.filter(|&cast| is_in_cuda(module, cast)).collect()
}

struct Judge<'a> {
    module: &'a Module,
    spaces: &'a Spaces,
    is_gpu: bool,
    has_union_with_pointer: bool,
    /// For each space, up to two of the slots from which its addresses become integers.
    sources: [Vec<Term>; Space::ALL.len()],
}

impl<'a> Judge<'a> {
    fn new(module: &'a Module, spaces: &'a Spaces, integers: &Integers, device: &Device) -> Self {
        let mut sources: [Vec<Term>; Space::ALL.len()] = Default::default();
        if spaces.infers {
            for cast in &integers.to_integers {
                let term = spaces.classes.representative(cast.term);
                for space in possible(module, spaces, cast.expression, cast.term) {
                    let known = &mut sources[space as usize];
                    if known.len() < 2 && !known.contains(&term) {
                        known.push(term);
                    }
                }
            }
        }
        Self {
            module,
            spaces,
            is_gpu: device.is_gpu,
            has_union_with_pointer: module.types.has_union_with_pointer(),
            sources,
        }
    }

    fn is_guess(&self, cast: ToPointer) -> bool {
        let inferred = possible(self.module, self.spaces, cast.expression, cast.term);
        let is_generic = inferred.contains(&Space::Generic);
        if is_generic
            && self.has_union_with_pointer
            && cast.source.is_none()
            && is_in_cuda(self.module, cast.expression)
        {
            return true;
        }
        let Some(class) = self.spaces.classes.class(cast.term) else {
            return false;
        };
        if is_generic && self.is_followed_cast(cast, class) && self.may_be_offset(cast) {
            return true;
        }
        let mut named = inferred.into_iter().filter(|&own| own != Space::Generic);
        named.any(|own| self.may_be_elsewhere(cast, class, own))
    }

    /// Whether the pointer is made by a cast, and not by a union, and is read or written through.
    fn is_followed_cast(&self, cast: ToPointer, class: &Class) -> bool {
        class.is_followed && matches!(self.module[cast.expression].kind, ExprKind::Cast(..))
    }

    /// Whether the integer may be an address in another space than `own`, which the pointer has been given.
    fn may_be_elsewhere(&self, cast: ToPointer, class: &Class, own: Space) -> bool {
        let is_private_by_default =
            own == Space::Private && class.origins[Space::Private as usize].is_none();
        match cast.source {
            Some(Address {
                term: Term::Fixed(space),
                ..
            }) if space != own => self.spaces.infers && class.is_followed,
            Some(Address { term, is_doubtful }) => {
                let followed = self.spaces.classes.representative(term);
                is_doubtful && self.has_other_source(own, Some(followed))
            }
            None if is_private_by_default => {
                self.has_other_source(own, None) || self.may_be_stored(cast)
            }
            None => self.is_followed_cast(cast, class) && self.has_other_source(own, None),
        }
    }

    /// Whether an address outside `own` becomes an integer, from any slot but `except`.
    fn has_other_source(&self, own: Space, except: Option<Term>) -> bool {
        let others = Space::ALL.into_iter().filter(|&space| space != own);
        let mut sources = others.flat_map(|space| &self.sources[space as usize]);
        sources.any(|&term| Some(term) != except)
    }

    /// Whether the integer may have been read from the bytes of a stored pointer.
    fn may_be_stored(&self, cast: ToPointer) -> bool {
        self.spaces.memory.storing == Storing::Yes
            && self.spaces.found.shows_addresses
            && is_address(self.module, cast.expression)
            && !is_void_pointer(self.module, cast.expression)
    }

    /// On a GPU, an integer that is made of a pointer to other memory than `global` is an offset into that memory, and no
    /// generic address.
    fn may_be_offset(&self, cast: ToPointer) -> bool {
        let is_offset =
            |space| self.is_gpu && space != Space::Global && !self.spaces.is_implied(space);
        match cast.source {
            Some(Address { term, is_doubtful }) => {
                let of_source = possible(self.module, self.spaces, cast.expression, term);
                (self.spaces.infers || !is_doubtful) && of_source.into_iter().any(is_offset)
            }
            None => Space::ALL
                .into_iter()
                .any(|space| is_offset(space) && !self.sources[space as usize].is_empty()),
        }
    }
}

/// The space of `term` in each specialisation of the function around `id`.
fn possible(module: &Module, spaces: &Spaces, id: ExprId, term: Term) -> Vec<Space> {
    let specialisations = spaces.specialisations_around(module, id).iter();
    specialisations
        .map(|&it| spaces.space(Some(it), term))
        .collect()
}

/// Whether the two sides of a comparison have different named spaces in any specialisation.
fn is_across_spaces(
    module: &Module,
    spaces: &Spaces,
    comparison: ExprId,
    terms: [Term; 2],
) -> bool {
    let mut specialisations = spaces.specialisations_around(module, comparison).iter();
    specialisations.any(|&specialisation| {
        let sides = terms.map(|term| spaces.space(Some(specialisation), term));
        sides[0] != sides[1] && !sides.contains(&Space::Generic)
    })
}

fn is_in_cuda(module: &Module, id: ExprId) -> bool {
    let function = module[id].context.function;
    function.is_some_and(|function| module.is_cuda(function))
}

/// Whether a union or `asm` could turn a pointer into an integer.
fn converts_without_casts(module: &Module) -> bool {
    let is_asm_with_pointer = |kind| match kind {
        ExprKind::Opaque(operands) => module.lists[operands]
            .iter()
            .any(|&id| is_address(module, id)),
        _ => false,
    };
    let mut kinds = module.expressions.iter().map(|(_, it)| it.kind);
    module.types.has_union_with_pointer() || kinds.any(is_asm_with_pointer)
}
