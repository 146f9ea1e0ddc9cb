//! Which `static` variables of functions are one object in all the units of a program.

use super::Unit;
use super::describe::describe_function;
use super::functions::Function;
use super::scopes::ScopeId;
use super::types::{Argument, Kind, Type};
use crate::syntax::Id;

/// What other units know a function's `static` variable by, if they can have the same function. `earlier` counts those
/// that come before it there.
pub fn key(unit: &Unit<'_>, function: Id<Function>, earlier: usize) -> Option<String> {
    let own = &unit.functions[function];
    let is_internal = (unit.item_of(function).flags.is_static && unit.owner(own.item).is_none())
        || is_internal_scope(unit, own.scope)
        || has_internal_type(unit, &own.arguments)
        || own
            .signature
            .parameters
            .iter()
            .any(|it| is_internal(unit, &it.ty));
    let is_shared = unit.settings.purpose.is_linked() && !own.is_exported && !is_internal;
    is_shared.then(|| format!("{} {earlier}", describe_function(unit, function)))
}

fn is_internal_scope(unit: &Unit<'_>, scope: ScopeId) -> bool {
    unit.scopes.outwards(scope).any(|outer| {
        let origin = unit.scopes[outer]
            .class
            .and_then(|class| unit.classes[class].origin.as_ref());
        unit.scopes[outer].is_internal
            || origin.is_some_and(|(_, arguments)| has_internal_type(unit, arguments))
    })
}

fn has_internal_type(unit: &Unit<'_>, arguments: &[Argument]) -> bool {
    let arguments = Argument::flattened(arguments);
    let mut types = arguments.iter().filter_map(Argument::as_type);
    types.any(|ty| is_internal(unit, ty))
}

fn is_internal(unit: &Unit<'_>, ty: &Type) -> bool {
    ty.layers().any(|layer| match layer.kind {
        Kind::Class(class) => is_internal_scope(unit, unit.classes[class].scope),
        Kind::Enum(id) => is_internal_scope(unit, unit.enums[id].scope),
        _ => false,
    })
}
