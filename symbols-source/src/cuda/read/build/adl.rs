//! Argument-dependent lookup: a call also finds the functions in the classes and namespaces of its operands' types.

use rustc_hash::FxHashSet;

use super::Builder;
use super::operand::Operand;
use crate::cuda::read::unit::scopes::{Found, ItemId, ScopeId, Scopes};
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{Unit, classes, functions, lookup};
use crate::cuda::skim::items::ItemKind;
use crate::cuda::skim::tokens::At;

/// The functions of this name that the operands' types bring with them.
pub fn associated(
    builder: &mut Builder<'_, '_>,
    name: &str,
    operands: &[Operand],
    at: At,
) -> Vec<ItemId> {
    let unit = &mut *builder.unit;
    // A template is instantiated after all that the unit declares.
    let is_late = builder
        .frame
        .function
        .is_some_and(|function| functions::is_instantiation(unit, function));
    let before = if is_late { At::MAX } else { at };
    let mut found = Vec::new();
    for home in associated_scopes(unit, operands, at) {
        let mut own = unit.scopes.functions(home, name, before);
        own.retain(|&id| unit.owner(id).is_none());
        found.extend(own);
        for id in unit.scopes.items(home, name) {
            let item = unit.item(id);
            if item.kind == ItemKind::Using
                && item.name_at < before
                && let Ok(Found::Functions(more)) = lookup::resolve(unit, id)
            {
                found.extend(more);
            }
        }
    }
    found
}

/// The classes and the namespaces of the operands' types, and of those types' template arguments.
fn associated_scopes(unit: &mut Unit<'_>, operands: &[Operand], at: At) -> Vec<ScopeId> {
    let mut types: Vec<_> = operands.iter().map(|operand| operand.ty.clone()).collect();
    let mut seen = FxHashSet::default();
    let mut homes = Vec::new();
    while let Some(ty) = types.pop() {
        let scope = match ty.layers().last().map(|it| &it.kind) {
            Some(&Kind::Class(class)) if seen.insert(class) => {
                if let Some((_, arguments)) = &unit.classes[class].origin {
                    let arguments = Argument::flattened(arguments);
                    types.extend(arguments.iter().filter_map(Argument::as_type).cloned());
                }
                // Its friends are entered when it is opened.
                let _ = classes::open(unit, class, at);
                let bases = unit.classes[class].bases.iter();
                types.extend(bases.map(|base| Type::from(Kind::Class(base.class))));
                unit.classes[class].scope
            }
            Some(&Kind::Enum(id)) => unit.enums[id].scope,
            _ => continue,
        };
        let scopes = &unit.scopes;
        let outer_class = scopes
            .outwards(scope)
            .skip(1)
            .find(|&it| scopes[it].class.is_some());
        let namespace = scopes
            .outwards(scope)
            .find(|&it| scopes[it].is_namespace && !scopes[it].is_inline);
        let global = (namespace == Some(Scopes::BUILT_IN)).then_some(Scopes::GLOBAL);
        let direct = [Some(scope), outer_class, namespace, global]
            .into_iter()
            .flatten();
        for home in direct.flat_map(|it| scopes.with_inline(it)) {
            if !homes.contains(&home) {
                homes.push(home);
            }
        }
    }
    homes
}
