//! Fits the hidden parameters into each kernel's budget.
//!
//! What a kernel cannot do without comes first, and it is an error if that does not fit. The copies of symbols share the
//! rest. A helper has one signature, so a copy is granted to all the kernels that want it, or to none.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::budget::{Budget, Limit};
use super::passing::Reach;
use super::{Form, Input, Reference, Slots};
use crate::interface::catalog::Slot;
use crate::interface::launch::{Hidden, Passing, Reason};
use crate::syntax::{Family, Function, Id, Table};
use crate::text::diagnostic::Fault;

/// No driver is trusted with a kernel whose own parameters take more than this, unless it says that it can be.
const MOST_UNSTATED_BYTES: usize = 32 << 10;

/// Sets the form of each reference that gets its copy. `extra` is what each function needs besides its references.
pub fn grant_copies(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &mut [Reference<'_>],
    reaches: &[Reach],
    extra: &Table<Family, BTreeSet<Hidden>>,
    faults: &mut Vec<Fault>,
) {
    let mut budgets = Vec::new();
    let mut takers: BTreeMap<Hidden, BTreeSet<usize>> = BTreeMap::new();
    for (position, reach) in reaches.iter().enumerate() {
        let mut needs = BTreeSet::new();
        for &index in &reach.references {
            needs.extend(references[index].all_hidden(slots));
            if let Some(copy) = wanted_copy(&references[index]) {
                takers.entry(copy).or_default().insert(position);
            }
        }
        for &family in &reach.families {
            needs.extend(&extra[family]);
        }
        budgets.push(budget_after(input, slots, reach.kernel, &needs, faults));
    }
    let refused = refused_copies(input, slots, takers, budgets);
    for reference in references {
        match wanted_copy(reference) {
            Some(copy) if refused.contains(&copy) => reference.reason = Reason::NoRoom,
            Some(Hidden::Table(_)) => reference.form = Form::Table,
            Some(_) => reference.form = Form::Value,
            None => {}
        }
    }
}

/// The parameter that holds a copy of the reference's slot, if its reason calls for one.
fn wanted_copy(reference: &Reference<'_>) -> Option<Hidden> {
    let slot = reference.slot?;
    match reference.reason {
        Reason::OwnCopy => Some(Hidden::Table(slot)),
        reason if reason.passing() == Passing::Value => Some(Hidden::Value(slot)),
        _ => None,
    }
}

/// What is left of a kernel's budget once it has the hidden parameters that it `needs`.
fn budget_after<'a>(
    input: Input<'a>,
    slots: Slots<'_>,
    kernel: Id<Function>,
    needs: &BTreeSet<Hidden>,
    faults: &mut Vec<Fault>,
) -> Budget<'a> {
    let mut budget = Budget::new(input, kernel);
    let own_bytes = budget.argument_bytes();
    // Some drivers take more than they say, so a kernel that its own parameters fill is left to the driver.
    let mut trial = budget;
    let mut slotless = needs.iter().filter(|hidden| hidden.slot().is_none());
    let is_crowded = own_bytes >= input.environment.device.most_argument_bytes
        || slotless.any(|&hidden| trial.spend(hidden, slots).is_err());
    if is_crowded && own_bytes <= MOST_UNSTATED_BYTES {
        budget.leave_bytes_to_driver();
    }
    for &hidden in needs {
        if let Err(limit) = budget.spend(hidden, slots) {
            let slot = hidden.slot().map(|slot| &slots[slot]);
            faults.push(over_limit(input, kernel, own_bytes, slot, limit));
            break;
        }
    }
    budget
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
    limit: Limit,
) -> Fault {
    let name = module.function_name(kernel);
    let most_bytes = environment.device.most_argument_bytes;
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

/// Grants each copy if all its takers, which are positions in `budgets`, have room for it. Returns the others.
fn refused_copies(
    input: Input<'_>,
    slots: Slots<'_>,
    takers: BTreeMap<Hidden, BTreeSet<usize>>,
    mut budgets: Vec<Budget<'_>>,
) -> FxHashSet<Hidden> {
    // The copies that the options ask for come first, and then the smallest.
    let rank = |slot: usize| {
        let is_asked_for = input.options.passing(&slots[slot].name).is_some();
        (!is_asked_for, slots[slot].ty.size_bytes())
    };
    let mut copies = Vec::from_iter(takers);
    copies.sort_by_key(|(copy, _)| copy.slot().map(rank));
    let mut refused = FxHashSet::default();
    for (copy, kernels) in copies {
        let with_copy = |&kernel: &usize| {
            let mut budget = budgets[kernel];
            budget.spend(copy, slots).map(|()| budget)
        };
        match kernels.iter().map(with_copy).collect::<Result<Vec<_>, _>>() {
            Ok(spent) => {
                for (kernel, budget) in kernels.into_iter().zip(spent) {
                    budgets[kernel] = budget;
                }
            }
            Err(_) => {
                refused.insert(copy);
            }
        }
    }
    refused
}
