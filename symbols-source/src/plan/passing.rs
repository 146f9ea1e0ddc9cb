//! Chooses, for each function, which small `constant` symbols it takes by value.
//!
//! A value among a kernel's arguments needs no transfer, and on NVIDIA's GPUs it is read from the constant bank, as
//! CUDA's `__constant__` is. That is the fastest memory when work-items read the same address, and 25 times slower
//! than global memory when they do not, or when a helper that is not inlined forces a copy of it. Nothing changes a
//! `constant` symbol during a launch, so one function can take the value while another takes the pointer.
//!
//! A table that is read divergently gets a copy in a buffer of its own there: look-ups from a pointer that is itself
//! an argument are 2% faster than from any offset into the symbol struct.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::{Following, Form, Input, Reference, Slots};
use crate::analysis::Effect;
use crate::interface::catalog::{CACHE_LINE_BYTES, Slot};
use crate::interface::launch::{Hidden, Passing, Reason};
use crate::layout::{Scalar, Type};
use crate::settings::options::{Host, Options};
use crate::syntax::{Expr, ExprKind, Family, Function, Id, Table};
use crate::text::diagnostic::Fault;

/// A copy is a parameter of every function on the way, so the text would grow with the square of a longer chain.
const MOST_CALLS: usize = 32;

/// No driver is trusted with a kernel whose own parameters take more than this, unless it says that it can be.
const MOST_UNSTATED_BYTES: usize = 32 << 10;

/// A kernel, with the indices of the references in it and in its helpers.
pub struct Reach {
    pub kernel: Id<Function>,
    pub references: Vec<usize>,
}

/// Whether it is more than one number or vector, and so reaches helpers through a pointer to the kernel's copy.
pub fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Struct(_))
}

/// Whether the prelude can declare a kernel parameter that holds it.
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

/// The parameter that holds a copy of the slot, if `reason` calls for one.
fn copy_for(slot: usize, reason: Reason) -> Option<Hidden> {
    match reason {
        Reason::OwnCopy => Some(Hidden::Table(slot)),
        _ => (reason.passing() == Passing::Value).then_some(Hidden::Value(slot)),
    }
}

/// Sets each reference's reason, and its form if it reads a copy. `extra` is what each function needs besides.
pub fn choose(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &mut [Reference<'_>],
    extra: &Table<Family, BTreeSet<Hidden>>,
    following: Option<&Following>,
    faults: &mut Vec<Fault>,
) -> Vec<Reach> {
    let Input { module, facts, .. } = input;
    let depths = facts.graph.depths();
    let stays = module.families.map(|id, family| {
        depths[id].is_none()
            || if family.is_kernel {
                facts.graph.is_called(id)
            } else {
                family.is_noinline
            }
    });
    let (uninlined, mut own) = (
        facts.graph.below(&stays),
        module.families.blank::<Vec<usize>>(),
    );
    let (mut reasons, mut fits) = (FxHashMap::<_, Reason>::default(), FxHashMap::default());
    for (index, reference) in references.iter().enumerate() {
        let (Some(slot), Some(caller)) = (reference.slot, reference.caller) else {
            continue;
        };
        let can_be_argument = *fits
            .entry(slot)
            .or_insert_with(|| can_be_argument(&slots[slot].ty));
        let place = Place {
            can_be_argument,
            is_aliased: following.is_some_and(|it| it.is_aliased[caller]),
            is_uninlined: uninlined[caller],
            is_deep: depths[caller] > Some(MOST_CALLS),
        };
        let reason = reason(input, &slots[slot], reference, place);
        reasons
            .entry((slot, caller))
            .and_modify(|worst| *worst = reason.max(*worst))
            .or_insert(reason);
        own[caller].push(index);
    }
    for reference in references.iter_mut() {
        reference.reason = reference
            .slot
            .zip(reference.caller)
            .map_or(reference.reason, |key| reasons[&key]);
    }

    let (mut reaches, mut budgets, mut takers) = (
        Vec::new(),
        Vec::new(),
        BTreeMap::<Hidden, Vec<usize>>::new(),
    );
    for kernel in module.kernels() {
        let families = facts.graph.reach(module.functions[kernel].family);
        let reach = Reach {
            kernel,
            references: families
                .iter()
                .flat_map(|&family| &own[family])
                .copied()
                .collect(),
        };
        let reached = || reach.references.iter().map(|&index| &references[index]);
        let needs = reached()
            .flat_map(|it| it.all_hidden(slots))
            .chain(families.iter().flat_map(|&family| &extra[family]).copied());
        let mut budget = Budget::new(input, kernel);
        let own_bytes = budget.argument_bytes();
        // Some drivers take more than they say, so a kernel that its own parameters fill is left to the driver.
        let needs = BTreeSet::from_iter(needs);
        let mut trial = budget;
        let mut common = needs.iter().filter(|hidden| hidden.slot().is_none());
        let is_crowded = own_bytes >= input.environment.device.most_argument_bytes
            || common.any(|&hidden| trial.spend(hidden, slots).is_some());
        if is_crowded && own_bytes <= MOST_UNSTATED_BYTES {
            budget.leave_bytes_to_driver();
        }
        let excess = needs
            .into_iter()
            .find_map(|hidden| Some((budget.spend(hidden, slots)?, hidden)));
        faults.extend(excess.map(|(limit, hidden)| {
            over_limit(
                input,
                kernel,
                own_bytes,
                hidden.slot().map(|slot| &slots[slot]),
                &limit,
            )
        }));
        for copy in BTreeSet::from_iter(reached().filter_map(|it| copy_for(it.slot?, it.reason))) {
            takers.entry(copy).or_default().push(budgets.len());
        }
        budgets.push(budget);
        reaches.push(reach);
    }
    let refused = grant(input, slots, takers, budgets);
    for reference in references {
        match reference
            .slot
            .and_then(|slot| copy_for(slot, reference.reason))
        {
            Some(copy) if refused.contains(&copy) => reference.reason = Reason::NoRoom,
            Some(Hidden::Table(_)) => reference.form = Form::Table,
            Some(_) => reference.form = Form::Value,
            None => {}
        }
    }
    reaches
}

/// `own_bytes` is what the kernel takes before any trailing hidden parameter, and `slot` is that of the first one that
/// does not fit. Those that have no slot come first, so only the kernel's own parameters can have crowded them out.
fn over_limit(
    Input {
        module,
        environment,
        ..
    }: Input<'_>,
    kernel: Id<Function>,
    own_bytes: usize,
    slot: Option<&Slot>,
    limit: &str,
) -> Fault {
    let (name, most_bytes) = (
        module.function_name(kernel),
        environment.device.most_argument_bytes,
    );
    let message = match slot {
        Some(Slot { name: symbol, .. }) if own_bytes <= most_bytes => format!(
            "the kernel `{name}` uses too many buffer, array, image or sampler symbols: each is a hidden argument, and \
             `{symbol}` is over the device's limit of {limit}"
        ),
        _ => format!(
            "the parameters of the kernel `{name}` take too many bytes: the device's limit is {most_bytes}, which must \
             also hold the hidden arguments; pass a large struct through a `global` pointer"
        ),
    };
    module.text.fault(
        module.name_token(module.functions[kernel].declarator),
        message,
    )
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
    /// Under a call that may stay a call.
    is_uninlined: bool,
    is_deep: bool,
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
    let (asked, size_bytes) = (
        options.passing(&slot.name),
        slot.ty.size_bytes().unwrap_or(usize::MAX),
    );
    let most_bytes = environment.device.most_value_bytes;
    let is_mishandled = is_aggregate(&slot.ty) && environment.device.mishandles_structs;
    match () {
        () if slot.storage.member().is_none() => Reason::OwnArgument,
        () if options.has(Options::NO_OPTIMIZE) => Reason::Disabled,
        () if !slot.is_constant => Reason::Mutable,
        () if reference.effect != Effect::Read || module[reference.used.name].context.in_block => {
            Reason::Escapes
        }
        () if !place.can_be_argument => Reason::Type,
        () if place.is_aliased => Reason::Aliased,
        () if asked == Some(Passing::Pointer) => Reason::AskedForPointer,
        // The layer keeps no second buffer of a table.
        () if matches!(options.host, Host::Layer { passes_copies } if !passes_copies || reference.is_divergent) => {
            Reason::AskedForPointer
        }
        () if asked == Some(Passing::Value) && !is_mishandled => Reason::AskedForValue,
        () if place.is_deep => Reason::TooDeep,
        () if reference.is_divergent && (CACHE_LINE_BYTES..=most_bytes).contains(&size_bytes) => {
            Reason::OwnCopy
        }
        () if reference.is_divergent => Reason::Divergent,
        () if !is_aggregate(&slot.ty) => Reason::Uniform,
        () if size_bytes > most_bytes => Reason::NoGain,
        () if place.is_uninlined || options.has("-cl-opt-disable") => Reason::NotInlined,
        () => Reason::Uniform,
    }
}

/// Grants copies, smallest first, while every kernel that would get one has room for it. Returns the others.
fn grant(
    input: Input<'_>,
    slots: Slots<'_>,
    takers: BTreeMap<Hidden, Vec<usize>>,
    mut budgets: Vec<Budget<'_>>,
) -> FxHashSet<Hidden> {
    let rank = |slot: usize| {
        (
            input.options.passing(&slots[slot].name).is_none(),
            slots[slot].ty.size_bytes(),
        )
    };
    let (mut copies, mut refused): (Vec<_>, _) =
        (takers.into_iter().collect(), FxHashSet::default());
    copies.sort_by_key(|(copy, _)| copy.slot().map(rank));
    for (copy, kernels) in copies {
        if kernels
            .iter()
            .all(|&kernel| { budgets[kernel] }.spend(copy, slots).is_none())
        {
            kernels
                .into_iter()
                .for_each(|kernel| _ = budgets[kernel].spend(copy, slots));
        } else {
            refused.insert(copy);
        }
    }
    refused
}
