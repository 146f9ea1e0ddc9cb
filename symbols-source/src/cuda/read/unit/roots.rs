//! Starts from what the host can ask for, the kernels and the symbols, and reads all that they reach.

use super::describe::title;
use super::scopes::{Declared, ItemId, Scopes};
use super::search::Search;
use super::{
    Unit, bounds, copies, definitions, entering, functions, layouts, lookup, named_types, requests,
    textures,
};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::dispatchers;
use crate::cuda::read::parse;
use crate::cuda::read::parse::names;
use crate::cuda::skim::items::{Item, ItemKind};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::{FunctionId, Linkage, Support};
use crate::interface::extras::Extras;
use crate::syntax::Id;
use crate::text::names::as_written;

/// Reads all roots and all that they reach, and returns what is wrong with the unit.
pub fn read_all(unit: &mut Unit<'_>, extras: &mut Extras) -> Vec<Failure> {
    let items = match enter_all(unit) {
        Ok(items) => items,
        Err(failure) => return vec![failure],
    };
    // Symbols come first and in order, so that each translation of the unit gives them the same places. One that
    // cannot be read is an error for a kernel that names it.
    for &id in &items {
        if is_symbol(unit, &unit.item(id)) {
            let _ = lookup::resolve(unit, id);
        }
    }
    let mut search = Search::default();
    add_functions(unit, &items, &mut search, extras);
    add_instantiations(unit, &mut search, extras);
    if let Err(failure) = read_pointed_functions(unit, &mut search) {
        search.failures.push(failure);
    }
    if let (Some(named), Some(first)) = (&mut extras.named_types, items.first()) {
        named_types::list(unit, first.index(), named);
    }
    let mut failures = search.failures;
    failures.extend(finish(unit, extras).err());
    failures
}

/// Adds the kernels that are no templates, and the device functions that are wanted though no kernel may call them.
fn add_functions(unit: &mut Unit<'_>, items: &[ItemId], search: &mut Search, extras: &mut Extras) {
    let mut exports = Vec::new();
    for &id in items {
        let Declared { item, scope, .. } = unit.scopes[id];
        if item.kind != ItemKind::Function {
            continue;
        }
        if item.flags.is_kernel && item.template_head.is_some() && !unit.is_specialization(id) {
            let name = format!("{}{}", unit.scopes.path(scope), item.name);
            if !extras.templates.contains(&name) {
                extras.templates.push(name);
            }
        } else if item.flags.is_kernel && (item.body.is_some() || item.is_instantiation) {
            let kernel = defined_by(unit, id);
            add_root(unit, search, kernel);
        } else if item.flags.is_device && item.template_head.is_none() && item.body.is_some() {
            if unit.settings.builds_all_functions {
                let function = defined_by(unit, id);
                add_root(unit, search, function);
            } else if unit.settings.purpose.is_linked()
                && let Ok(function) = defined_by(unit, id)
            {
                exports.push(function);
            }
        }
    }
    for export in exports {
        // An export that cannot be read is no error here. A unit that calls it is told that there is no definition.
        if unit.program.functions[export].linkage == Linkage::External
            && Search::can_read(unit, export)
        {
            unit.output().roots.push(export);
        }
    }
}

/// Enters CUDA's own header and the unit, and returns the unit's declarations.
pub fn enter_all(unit: &mut Unit<'_>) -> Result<Vec<ItemId>> {
    let &Tokens { start, end, .. } = unit.tokens;
    entering::enter_namespace(unit, Scopes::BUILT_IN, 0, start - 1)?;
    let first = unit.scopes.item_count();
    entering::enter_namespace(unit, Scopes::GLOBAL, start, end)?;
    Ok((first..unit.scopes.item_count()).map(Id::new).collect())
}

fn is_symbol(unit: &Unit<'_>, item: &Item<'_>) -> bool {
    let is_texture = (item.start..item.name_at)
        .take(2)
        .any(|at| unit.tokens.text(at) == "texture");
    item.kind == ItemKind::Variable
        && (item.flags.is_device || item.flags.is_constant || is_texture)
        && !item.flags.is_extern
}

fn add_root(unit: &mut Unit<'_>, search: &mut Search, kernel: Result<FunctionId>) {
    match kernel {
        Ok(kernel) => {
            search.read(unit, kernel);
            unit.output().roots.push(kernel);
        }
        Err(failure) => search.failures.push(failure),
    }
}

/// Adds the instantiations of kernel templates that the host has asked for, and those that are launched if they are wanted.
fn add_instantiations(unit: &mut Unit<'_>, search: &mut Search, extras: &mut Extras) {
    let tokens = unit.tokens;
    let settings = unit.settings;
    let name = |unit: &Unit<'_>, id: FunctionId| as_written(&unit.program.functions[id].name);
    for &at in &tokens.launched {
        if settings.purpose.guesses_types() {
            // One that cannot be read gets no signature, and is an error only for a host that asks for it.
            if let Ok(kernel) = requests::kernel(unit, at)
                && !unit.output().roots.contains(&kernel)
                && Search::can_read(unit, kernel)
            {
                extras.only_launched.push(name(unit, kernel));
                unit.output().roots.push(kernel);
            }
        } else if settings.builds_launched {
            let kernel = requests::kernel(unit, at);
            add_instantiation(unit, search, kernel, at);
        }
    }
    for &(position, at) in &tokens.requests {
        match requests::kernel(unit, at) {
            // Another unit may have it.
            Err(failure) if failure.cause == Cause::Unknown && settings.purpose.is_linked() => {}
            kernel => {
                extras.requested[position] = kernel.as_ref().ok().map(|&id| name(unit, id));
                add_instantiation(unit, search, kernel, at);
            }
        }
    }
}

/// Adds an instantiation that is asked for at `at`. All instantiations share their lines, so a failure says which one it is in.
fn add_instantiation(unit: &mut Unit<'_>, search: &mut Search, kernel: Result<FunctionId>, at: At) {
    let known = search.failures.len();
    let id = kernel.as_ref().ok().copied();
    add_root(unit, search, kernel);
    let Some(id) = id else { return };
    let title = title(unit, unit.functions.sources[&id]);
    for failure in &mut search.failures[known..] {
        if failure.notes.is_empty() {
            failure.notes.push((at, format!("it is in `{title}`")));
        }
    }
}

/// Reads the functions that calls through pointers can reach. Those may take further addresses, and make further calls.
fn read_pointed_functions(unit: &mut Unit<'_>, search: &mut Search) -> Result<()> {
    let mut known = 0;
    while known < unit.function_pointers.size() {
        known = unit.function_pointers.size();
        for callee in dispatchers::write_dispatchers(unit)? {
            search.read(unit, callee);
        }
    }
    Ok(())
}

/// Reads what the passes and the host need besides the kernels.
fn finish(unit: &mut Unit<'_>, extras: &mut Extras) -> Result<()> {
    copies::copy_chosen_arguments(unit);
    extras.textures.extend(textures::exports::slots(unit)?);
    extras
        .surfaces
        .extend(textures::exports::surface_parameters(unit));
    for root in unit.program.units[unit.index].roots.clone() {
        let function = &unit.program.functions[root];
        if function.linkage == Linkage::Kernel {
            let name = function.name.clone();
            let kernel = unit.functions.sources[&root];
            extras.bounds.push((name, bounds::of(unit, kernel)));
        }
    }
    unit.output().texture_parts = textures::exports::parts(unit);
    complete_classes(unit);
    if !unit.settings.has_warps {
        read_support(unit)?;
    }
    Ok(())
}

/// Completes the classes that are only pointed to, since the host compares what pointers lead to with its own types.
fn complete_classes(unit: &mut Unit<'_>) {
    // Completing one class can add others.
    let mut class = Id::new(0);
    while class != unit.classes.next_id() {
        if unit.classes[class].origin.is_none() {
            let _ = layouts::body(unit, class, 0);
        }
        class = Id::new(class.index() + 1);
    }
}

/// Reads the functions of CUDA's own header that the lock-step pass calls.
fn read_support(unit: &mut Unit<'_>) -> Result<()> {
    for name in Support::ALL.map(Support::name) {
        for id in unit.scopes.items(Scopes::BUILT_IN, name) {
            let function = defined_by(unit, id)?;
            let mut search = Search::default();
            search.read(unit, function);
            if let Some(failure) = search.failures.pop() {
                return Err(failure);
            }
            unit.output().support.push(function);
        }
    }
    Ok(())
}

/// The function that a definition or an explicit instantiation is of.
fn defined_by(unit: &mut Unit<'_>, id: ItemId) -> Result<FunctionId> {
    let Declared { item, scope, .. } = unit.scopes[id];
    let is_of_template = item.is_instantiation || item.template_head.is_some();
    if !is_of_template && item.qualifier.is_none() {
        let function = functions::declared_by(unit, id, Vec::new(), item.name_at)?;
        return functions::reach(unit, function, None, item.name_at);
    }
    let named = parse::outside(
        unit,
        scope,
        item.qualifier.unwrap_or(item.name_at),
        names::name,
    )?;
    for other in named.functions() {
        if !unit.is_specialization(other)
            && unit.item(other).template_head.is_some() == is_of_template
            && let Some(function) =
                definitions::specialized(unit, other, &item, unit.scopes[other].scope)?
        {
            return functions::reach(unit, function, None, item.name_at);
        }
    }
    Err(Failure::invalid(
        item.name_at,
        format!("no declaration of `{}` suits this", item.name),
    ))
}
