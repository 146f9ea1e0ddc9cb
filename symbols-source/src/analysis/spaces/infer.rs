//! Runs the inference: goes through each function, helpers first, and then settles what is left open.
//!
//! One pass is usually enough. Two things are only known at the end of one, and each can call for another: which structs
//! are found again from a member's address, and which of CUDA's casts of an integer can only make a `global` pointer.

use rustc_hash::FxHashSet;

use super::Spaces;
use super::expressions::Inference;
use super::guesses;
use super::integers::Integers;
use super::memory::settle_memory;
use super::specialisations::Specialisations;
use super::strays::{note_stray_writes, place_strays};
use crate::settings::device::Device;
use crate::syntax::{ExprId, ExprKind, Function, Item, Module, Table, TypeId};
use crate::text::diagnostic::Fault;

struct Solution {
    spaces: Spaces,
    integers: Integers,
}

pub fn infer_spaces(module: &Module, device: &Device) -> Result<Spaces, Vec<Fault>> {
    let Solution { spaces, integers } = solve(module, device, &FxHashSet::default())?;
    let faults = guesses::find(module, &spaces, &integers, device);
    if !faults.is_empty() || guesses::has_generic_cuda_cast(module, &spaces, &integers) {
        // Which pointers become integers is only known now.
        let global_casts = guesses::global_casts(module, &spaces, &integers);
        if !global_casts.is_empty()
            && let Ok(second) = solve(module, device, &global_casts)
            && guesses::find(module, &second.spaces, &second.integers, device).is_empty()
        {
            return Ok(second.spaces);
        }
    }
    if faults.is_empty() {
        Ok(spaces)
    } else {
        Err(faults)
    }
}

/// `global_casts` are the casts of integers that are taken to make `global` pointers.
fn solve(
    module: &Module,
    device: &Device,
    global_casts: &FxHashSet<ExprId>,
) -> Result<Solution, Vec<Fault>> {
    let order = callees_first(module);
    let run = |containers| {
        let integers = Integers::new(module, global_casts.clone());
        Inference::run(module, &order, containers, integers)
    };
    let mut inference = run(FxHashSet::default());
    // Which records have views is only known now.
    let containers = inference.flows.puns.containers(module);
    if !containers.is_empty() {
        inference = run(containers);
    }
    let Inference {
        mut flows,
        mut declarations,
        decayed,
        integers,
        ..
    } = inference;

    let statics = declarations.statics_with_pointers(&mut flows);
    let parameters = declarations.kernel_parameters(&mut flows);
    note_stray_writes(&mut flows);
    let memory = settle_memory(&mut flows, device, &statics, &parameters);
    place_strays(&mut flows, &memory);
    let declarators = declarations.of_declarators(&mut flows);
    if !flows.faults.is_empty() {
        return Err(flows.faults);
    }

    let callers_first = order.iter().rev().filter_map(|item| item.function);
    let specialisations = Specialisations::new(
        module,
        &flows.classes,
        declarations.generalized,
        declarations.calls,
        callers_first,
    )
    .map_err(|fault| vec![fault])?;
    flows.found.placed.sort_by_key(|placed| placed.value);
    let spaces = Spaces {
        infers: flows.classes.has_inferred() || has_kernel_pointer_without_space(module),
        classes: flows.classes,
        shapes: flows.shapes,
        specialisations,
        expressions: flows.expressions,
        declarators,
        decayed,
        found: flows.found,
        memory,
    };
    Ok(Solution { spaces, integers })
}

fn has_kernel_pointer_without_space(module: &Module) -> bool {
    let types = &module.types;
    let lacks_space = |&ty: &TypeId| {
        types
            .target(ty)
            .is_some_and(|target| types.qualifiers(target).space.is_none())
    };
    let mut prototypes = module.kernels().filter_map(|id| module.prototype(id));
    prototypes.any(|prototype| prototype.parameters.iter().any(lacks_space))
}

/// The definitions, each after those that it calls, but for cycles.
fn callees_first(module: &Module) -> Vec<&Item> {
    let mut unvisited: Table<Function, Option<&Item>> = module.functions.blank();
    for item in &module.items {
        if let Some(function) = item.function {
            unvisited[function] = Some(item);
        }
    }
    let mut order = Vec::new();
    // This is a depth-first search. Each open definition has the expressions that are still to be looked at.
    let mut open = Vec::new();
    for root in module.items.iter().filter_map(|item| item.function) {
        if let Some(item) = unvisited[root].take() {
            open.push((item, item.expressions.ids()));
        }
        while let Some((item, rest)) = open.last_mut() {
            let take_callee = |id: ExprId| match module[id].kind {
                ExprKind::Call { function, .. } => unvisited[function?].take(),
                _ => None,
            };
            match rest.find_map(take_callee) {
                Some(callee) => open.push((callee, callee.expressions.ids())),
                None => {
                    order.push(*item);
                    open.pop();
                }
            }
        }
    }
    order
}
