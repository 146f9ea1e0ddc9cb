//! Chooses, for each function, which small `constant` symbols it takes by value.
//!
//! A value among a kernel's arguments needs no transfer, and on NVIDIA's GPUs it is read from the constant bank, as
//! CUDA's `__constant__` is. That is the fastest memory when work-items read the same address, and 25 times slower
//! than global memory when they do not, or when a helper that is not inlined forces a copy of it. Nothing changes a
//! `constant` symbol during a launch, so one function can take the value while another takes the pointer.
//!
//! A table that is read divergently gets a copy in a buffer of its own there: look-ups from a pointer that is itself
//! an argument are 2% faster than from any offset into the symbol struct.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use super::{Following, Input, Reference, Slots};
use crate::analysis::Effect;
use crate::interface::catalog::{CACHE_LINE_BYTES, Slot};
use crate::interface::launch::{Passing, Reason};
use crate::layout::{Scalar, Type};
use crate::settings::options::{Host, Options};
use crate::syntax::{Expr, ExprKind, Family, Function, Id, Table};

/// A copy is a parameter of every function on the way, so the text would grow with the square of a longer chain.
const MOST_CALLS: usize = 32;

/// All that a kernel reaches.
pub struct Reach {
    pub kernel: Id<Function>,
    /// The kernel and its helpers.
    pub families: Vec<Id<Family>>,
    /// The positions of the references in those functions.
    pub references: Vec<usize>,
}

/// What each kernel reaches, in the order of the source.
pub fn reaches(Input { module, facts, .. }: Input<'_>, references: &[Reference<'_>]) -> Vec<Reach> {
    let mut own: Table<Family, Vec<usize>> = module.families.blank();
    for (index, reference) in references.iter().enumerate() {
        if let (Some(_), Some(caller)) = (reference.slot, reference.caller) {
            own[caller].push(index);
        }
    }
    let mut reaches = Vec::new();
    for kernel in module.kernels() {
        let families = facts.graph.reach(module.functions[kernel].family);
        let references = families.iter().flat_map(|&it| &own[it]).copied().collect();
        reaches.push(Reach {
            kernel,
            families,
            references,
        });
    }
    reaches
}

/// Whether a value is more than one number or vector, and so reaches helpers through a pointer to the kernel's copy.
pub fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Struct(_))
}

/// Whether the prelude can declare a kernel parameter of this type.
fn can_be_argument(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => {
            *scalar != Scalar::Half && ty.size_bytes() != Some(0)
        }
        Type::Enum(_) => true,
        Type::Struct(record) => {
            record.origin().is_some()
                && record
                    .fields()
                    .iter()
                    .all(|field| can_be_argument(&field.ty))
        }
        _ => false,
    }
}

/// Sets each reference's reason. All those of one slot in one function get the worst reason among them.
pub fn choose_reasons(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &mut [Reference<'_>],
    following: Option<&Following>,
) {
    let graph = &input.facts.graph;
    let depths = graph.depths();
    let may_stay_a_call = input.module.families.map(|id, family| {
        let is_called_kernel = family.is_kernel && graph.is_called(id);
        depths[id].is_none() || is_called_kernel || (!family.is_kernel && family.is_noinline)
    });
    let is_uninlined = graph.below(&may_stay_a_call);
    let mut fits = FxHashMap::default();
    let mut reasons = FxHashMap::default();
    for reference in references.iter() {
        let (Some(slot), Some(caller)) = (reference.slot, reference.caller) else {
            continue;
        };
        let place = Place {
            can_be_argument: *fits
                .entry(slot)
                .or_insert_with(|| can_be_argument(&slots[slot].ty)),
            is_aliased: following.is_some_and(|it| it.is_aliased[caller]),
            is_uninlined: is_uninlined[caller],
            is_deep: depths[caller] > Some(MOST_CALLS),
        };
        let reason = reason(input, &slots[slot], reference, place);
        let worst = reasons.entry((slot, caller)).or_insert(reason);
        *worst = reason.max(*worst);
    }
    for reference in references {
        if let (Some(slot), Some(caller)) = (reference.slot, reference.caller) {
            reference.reason = reasons[&(slot, caller)];
        }
    }
}

/// Notes which uses have an index that differs between work-items.
pub fn find_divergence(
    Input { module, .. }: Input<'_>,
    slots: Slots<'_>,
    references: &mut [Reference<'_>],
    varies: &impl Deref<Target = Table<Expr, bool>>,
) {
    let is_indexed = |it: &Reference<'_>| {
        !it.used.access.subscripts.is_empty()
            && it
                .slot
                .is_some_and(|slot| slots[slot].storage.member().is_some())
    };
    if !references.iter().any(is_indexed) {
        return;
    }
    for reference in references {
        let mut subscripts = reference.used.access.subscripts.iter();
        reference.is_divergent = subscripts
            .any(|&id| matches!(module[id].kind, ExprKind::Index { index, .. } if varies[index]));
    }
}

/// What bears on a use, besides the use itself.
#[derive(Clone, Copy)]
struct Place {
    can_be_argument: bool,
    /// Whether the use is under a call that may stay a call.
    is_uninlined: bool,
    /// Whether the use is under more than [`MOST_CALLS`] calls.
    is_deep: bool,
    /// Whether the kernel may write to the symbol through a stored pointer.
    is_aliased: bool,
}

fn reason(
    Input {
        module,
        environment,
        options,
        ..
    }: Input<'_>,
    slot: &Slot,
    reference: &Reference<'_>,
    place: Place,
) -> Reason {
    let asked = options.passing(&slot.name);
    let size_bytes = slot.ty.size_bytes().unwrap_or(usize::MAX);
    let most_bytes = environment.device.most_value_bytes;
    let is_mishandled = is_aggregate(&slot.ty) && environment.device.mishandles_structs;
    let is_only_read =
        reference.effect == Effect::Read && !module[reference.used.name].context.in_block;
    // The layer keeps no second buffer of a table.
    let layer_needs_pointer = match options.host {
        Host::Layer { passes_copies } => !passes_copies || reference.is_divergent,
        _ => false,
    };
    if slot.storage.member().is_none() {
        Reason::OwnArgument
    } else if options.has(Options::NO_OPTIMIZE) {
        Reason::Disabled
    } else if !slot.is_constant {
        Reason::Mutable
    } else if !is_only_read {
        Reason::Escapes
    } else if !place.can_be_argument {
        Reason::Type
    } else if place.is_aliased {
        Reason::Aliased
    } else if asked == Some(Passing::Pointer) || layer_needs_pointer {
        Reason::AskedForPointer
    } else if asked == Some(Passing::Value) && !is_mishandled {
        Reason::AskedForValue
    } else if place.is_deep {
        Reason::TooDeep
    } else if reference.is_divergent && (CACHE_LINE_BYTES..=most_bytes).contains(&size_bytes) {
        Reason::OwnCopy
    } else if reference.is_divergent {
        Reason::Divergent
    } else if !is_aggregate(&slot.ty) {
        Reason::Uniform
    } else if size_bytes > most_bytes {
        Reason::NoGain
    } else if place.is_uninlined || options.has("-cl-opt-disable") {
        Reason::NotInlined
    } else {
        Reason::Uniform
    }
}
