//! Starts from what the host can ask for, the kernels and the symbols, and reads all that they reach.

use rustc_hash::FxHashMap;

use super::describe::title;
use super::scopes::{Declared, ItemId, Scopes};
use super::{
    Unit, bounds, copies, definitions, entering, functions, layouts, lookup, named_types, requests,
    textures,
};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::function_pointers;
use crate::cuda::read::parse;
use crate::cuda::read::parse::{bodies, names};
use crate::cuda::skim::items::{Item, What};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::{FunctionId, Linkage, Support};
use crate::names::as_written;
use crate::syntax::Id;
use crate::units::Extras;

/// A chain of calls that is longer is shown without its middle.
const MOST_CALLS_SHOWN: usize = 8;

/// Returns what is wrong with the unit.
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
    let mut exports = Vec::new();
    for &id in &items {
        let Declared { item, scope, .. } = unit.scopes[id];
        if item.what != What::Function {
            continue;
        }
        if item.flags.is_kernel && item.head.is_some() && !unit.is_specialization(id) {
            let name = format!("{}{}", unit.scopes.path(scope), item.name);
            if !extras.templates.contains(&name) {
                extras.templates.push(name);
            }
        } else if item.flags.is_kernel && (item.body.is_some() || item.is_instantiation) {
            let kernel = defined_by(unit, id);
            add_root(unit, &mut search, kernel);
        } else if item.flags.is_device && item.head.is_none() && item.body.is_some() {
            if unit.settings.builds_all_functions {
                let function = defined_by(unit, id);
                add_root(unit, &mut search, function);
            } else if unit.settings.purpose.is_linked() {
                exports.extend(defined_by(unit, id).ok());
            }
        }
    }
    for export in exports {
        // Only another unit could reach one that cannot be read, and it is then told that there is no definition.
        if unit.program.functions[export].linkage == Linkage::External
            && Search::default().read(unit, export)
        {
            unit.output().roots.push(export);
        }
    }
    add_instances(unit, &mut search, extras);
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
    item.what == What::Variable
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

/// Adds the instances of kernel templates that the host has asked for, and those that are launched if they are wanted.
fn add_instances(unit: &mut Unit<'_>, search: &mut Search, extras: &mut Extras) {
    let (tokens, settings) = (unit.tokens, unit.settings);
    let name = |unit: &Unit<'_>, id: FunctionId| as_written(&unit.program.functions[id].name);
    for &at in &tokens.launched {
        if settings.purpose.guesses_types() {
            // One that cannot be read gets no signature, and is an error only for a host that asks for it.
            if let Ok(kernel) = requests::kernel(unit, at)
                && !unit.output().roots.contains(&kernel)
                && Search::default().read(unit, kernel)
            {
                extras.only_launched.push(name(unit, kernel));
                unit.output().roots.push(kernel);
            }
        } else if settings.builds_launched {
            let kernel = requests::kernel(unit, at);
            add_instance(unit, search, kernel, at);
        }
    }
    for &(position, at) in &tokens.requests {
        match requests::kernel(unit, at) {
            // Another unit may have it.
            Err(failure) if failure.cause == Cause::Unknown && settings.purpose.is_linked() => {}
            kernel => {
                extras.requested[position] = kernel.as_ref().ok().map(|&id| name(unit, id));
                add_instance(unit, search, kernel, at);
            }
        }
    }
}

/// Each instance has the same lines, so a failure in one says which it is. `at` is where it is asked for.
fn add_instance(unit: &mut Unit<'_>, search: &mut Search, kernel: Result<FunctionId>, at: At) {
    let (known, id) = (search.failures.len(), kernel.as_ref().ok().copied());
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
        for callee in function_pointers::write_dispatchers(unit)? {
            search.read(unit, callee);
        }
    }
    Ok(())
}

/// Reads what the passes and the host need besides the kernels.
fn finish(unit: &mut Unit<'_>, extras: &mut Extras) -> Result<()> {
    copies::copy_chosen_arguments(unit);
    extras.textures.extend(textures::slots(unit)?);
    extras.surfaces.extend(textures::surface_parameters(unit));
    for root in unit.program.units[unit.index].roots.clone() {
        let function = &unit.program.functions[root];
        if function.linkage == Linkage::Kernel {
            let (name, kernel) = (function.name.clone(), unit.functions.sources[&root]);
            extras.bounds.push((name, bounds::of(unit, kernel)));
        }
    }
    unit.output().texture_parts = textures::parts(unit);
    // The host compares what pointers lead to with its own types, so classes that are only pointed to get a body too.
    let mut class = Id::new(0);
    while class != unit.classes.next_id() {
        if unit.classes[class].origin.is_none() {
            let _ = layouts::body(unit, class, 0);
        }
        class = Id::new(class.index() + 1);
    }
    if unit.settings.has_warps {
        return Ok(());
    }
    for name in Support::ALL.map(Support::name) {
        for id in unit.scopes.items(Scopes::BUILT_IN, name) {
            let function = defined_by(unit, id)?;
            let mut search = Search::default();
            search.read(unit, function);
            search.failures.pop().map_or(Ok(()), Err)?;
            unit.output().support.push(function);
        }
    }
    Ok(())
}

/// The function that a definition or an explicit instantiation is of.
fn defined_by(unit: &mut Unit<'_>, id: ItemId) -> Result<FunctionId> {
    let Declared { item, scope, .. } = unit.scopes[id];
    let is_of_template = item.is_instantiation || item.head.is_some();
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
            && unit.item(other).head.is_some() == is_of_template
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

/// Reads functions depth first, so that it knows the calls that lead to a failure, and finds recursion.
#[derive(Default)]
struct Search {
    /// The functions that have been met, each with whether all its callees have been read.
    is_done: FxHashMap<FunctionId, bool>,
    path: Vec<Visit>,
    failures: Vec<Failure>,
}

struct Visit {
    function: FunctionId,
    called_at: At,
    calls_left: std::vec::IntoIter<(FunctionId, At)>,
}

impl Search {
    /// Reads a function and all that it reaches. Returns whether nothing has failed so far.
    fn read(&mut self, unit: &mut Unit<'_>, root: FunctionId) -> bool {
        self.call(unit, root, 0);
        while let Some(visit) = self.path.last_mut() {
            match visit.calls_left.next() {
                Some((callee, at)) => self.call(unit, callee, at),
                None => {
                    self.is_done.insert(visit.function, true);
                    self.path.pop();
                }
            }
        }
        self.failures.is_empty()
    }

    fn call(&mut self, unit: &mut Unit<'_>, function: FunctionId, at: At) {
        match self.is_done.get(&function) {
            Some(true) => {}
            // It is a dispatcher, whose body comes later.
            None if !unit.functions.sources.contains_key(&function) => {}
            Some(false) => {
                let title = title(unit, unit.functions.sources[&function]);
                self.fail(
                    unit,
                    Failure::refused(at, &format!("recursion, here of `{title}`,")),
                );
            }
            None => {
                self.is_done.insert(function, false);
                let outcome = bodies::read(unit, function);
                let calls = if outcome.is_ok() {
                    unit.program.functions[function].calls()
                } else {
                    Vec::new()
                };
                self.path.push(Visit {
                    function,
                    called_at: at,
                    calls_left: calls.into_iter(),
                });
                if let Err(failure) = outcome {
                    self.fail(unit, failure);
                }
            }
        }
    }

    /// Adds the calls that lead to a failure. One in CUDA's own header is moved to the call of that.
    fn fail(&mut self, unit: &Unit<'_>, mut failure: Failure) {
        if let [_, .., last] = &self.path[..] {
            let mut call = last.called_at;
            let is_built_in = |visit: &&Visit| unit.program.functions[visit.function].is_built_in;
            if let Some(outermost) = self.path.iter().rev().take_while(is_built_in).last() {
                call = outermost.called_at;
                failure.at = call;
            }
            let quoted = |visit: &Visit| {
                format!("`{}`", title(unit, unit.functions.sources[&visit.function]))
            };
            let mut titles: Vec<_> = self.path.iter().map(quoted).collect();
            if titles.len() > MOST_CALLS_SHOWN {
                titles.splice(MOST_CALLS_SHOWN / 2..titles.len() - 3, ["...".to_owned()]);
            }
            failure = failure.with_note(call, format!("it is reached by {}", titles.join(" -> ")));
        }
        self.failures.push(failure);
    }
}
