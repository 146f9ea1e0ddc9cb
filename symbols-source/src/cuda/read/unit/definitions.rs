//! Matches declarations with their definitions, which may be explicit specialisations or lie outside their class.

use super::deduction::Deduction;
use super::functions::Function;
use super::scopes::{Declared, Found, ItemId, ScopeId};
use super::types::{Kind, Type};
use super::{Unit, entering, functions, signatures, templates};
use crate::cuda::failure::{Cause, Result, absent_if};
use crate::cuda::read::parse;
use crate::cuda::read::parse::names;
use crate::cuda::skim::items::{CONVERSION, Item};
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

/// The declaration that has a function's body, and the scope to read that in.
pub fn of_function<'a>(
    unit: &mut Unit<'a>,
    function: Id<Function>,
) -> Result<Option<(Item<'a>, ScopeId)>> {
    let id = unit.functions[function].item;
    let own = unit.item(id);
    let home = unit.scopes[id].scope;
    let same = signatures::redeclarations(unit, id)?;
    let mut candidates = unit.scopes.functions(home, own.name, At::MAX);
    candidates.retain(|&other| unit.is_specialization(other));
    candidates.extend(same.iter());
    candidates.extend(unit.scopes.qualified.get(own.name).into_iter().flatten());
    // An explicit specialisation wins over the template's own body.
    candidates.sort_by_key(|&other| !unit.is_specialization(other));
    for other in candidates {
        let mut item = unit.item(other);
        if item.body.is_none() {
            continue;
        }
        let Some(mut scope) = home_of(unit, other, home, own.template_head.is_some()) else {
            continue;
        };
        if unit.is_specialization(other) && own.template_head.is_some() {
            if specialized(unit, id, &item, scope).is_ok_and(|it| it == Some(function)) {
                return Ok(Some((item, scope)));
            }
            continue;
        }
        // The head in front of a plain member of a class template is the class's.
        if own.template_head.is_none() {
            item.template_head = None;
        }
        if let Some(head) = item.template_head {
            let given = templates::all_given(&unit.functions[function].arguments);
            let bound = templates::argument_scope(unit, scope, head, &given, item.name_at);
            let Some(bound) = absent_if(bound, Cause::Invalid)? else {
                continue;
            };
            scope = bound.scope;
        }
        let signature = signatures::signature(unit, &item, scope);
        if !signature.is_ok_and(|it| it.agrees_with(&unit.functions[function].signature)) {
            continue;
        }
        if own.name != CONVERSION
            || same.contains(&other)
            || signatures::converted_type(unit, &item, scope)
                .is_ok_and(|ty| ty == unit.functions[function].result)
        {
            return Ok(Some((item, scope)));
        }
    }
    Ok(None)
}

/// What defines or specialises a nested class or a static member variable outside its class, and the scope to read that in.
pub fn of_member<'a>(unit: &mut Unit<'a>, id: ItemId) -> Option<(Item<'a>, ScopeId)> {
    let Declared {
        item: own,
        scope: home,
        ..
    } = unit.scopes[id];
    if unit.scopes[home].class.is_none() || own.template_head.is_some() {
        return None;
    }
    let mut others = unit.scopes.qualified.get(own.name)?.clone();
    others.retain(|&other| {
        std::mem::discriminant(&unit.item(other).kind) == std::mem::discriminant(&own.kind)
    });
    others.sort_by_key(|&other| !unit.is_specialization(other));
    others
        .into_iter()
        .find_map(|other| Some((unit.item(other), home_of(unit, other, home, false)?)))
}

/// The scope to read a declaration in, if its qualifier shows that it declares a member of `home`. `is_template` says
/// whether that member has a template head of its own.
fn home_of(unit: &mut Unit<'_>, id: ItemId, home: ScopeId, is_template: bool) -> Option<ScopeId> {
    let Declared {
        item,
        scope: mut outside,
        ..
    } = unit.scopes[id];
    let Some(qualifier) = item.qualifier else {
        return Some(home);
    };
    let mut inside = home;
    let class_head = if is_template {
        item.outer_template_head
    } else {
        item.template_head
    };
    if let Some(open) = class_head.filter(|&open| unit.tokens.text(open + 1) != ">") {
        // The definition may call the class's parameters by other names.
        let origin = unit
            .scopes
            .outwards(home)
            .find_map(|it| unit.classes[unit.scopes[it].class?].origin.as_ref());
        let given = origin
            .map(|(_, arguments)| templates::all_given(arguments))
            .unwrap_or_default();
        outside = templates::argument_scope(unit, outside, open, &given, qualifier)
            .ok()?
            .scope;
        inside = templates::argument_scope(unit, home, open, &given, qualifier)
            .ok()?
            .scope;
    }
    let named = match entering::qualifier_of(unit, &item, outside, qualifier)? {
        Found::Namespace(scope) => scope,
        Found::Type(ty) => unit.classes[ty.class()?].scope,
        _ => return None,
    };
    unit.scopes
        .with_inline(named)
        .contains(&home)
        .then_some(inside)
}

/// The instantiation of the template `id` that an explicit specialisation or an explicit instantiation declares.
pub fn specialized(
    unit: &mut Unit<'_>,
    id: ItemId,
    item: &Item<'_>,
    scope: ScopeId,
) -> Result<Option<Id<Function>>> {
    let mut given = Vec::new();
    if unit.tokens.text(item.name_at) != "operator" && unit.tokens.text(item.name_at + 1) == "<" {
        let written = parse::outside(unit, scope, item.name_at + 1, names::template_arguments)?;
        given = templates::grouped(unit, id, &written)?;
    }
    let signature = signatures::signature(unit, item, scope)?;
    let (result, _) = signatures::result(unit, item, scope, &signature)?;
    let pattern = signatures::pattern(unit, id)?;
    let Declared {
        item: template,
        scope: home,
        ..
    } = unit.scopes[id];
    let pattern_scope = templates::pattern_scope(unit, home, template.template_head)?;
    let general = signatures::result(unit, &template, pattern_scope, &pattern)
        .map_or(Kind::Dependent.into(), |(ty, _)| ty);
    let mut deduction = Deduction::new(&unit.classes, given);
    if !deduction.arguments(&pattern.as_arguments(), &signature.as_arguments()) {
        return Ok(None);
    }
    if general
        .layers()
        .all(|ty| ty.kind != Kind::Parameter(Type::AUTO))
    {
        deduction.exactly(&general, &result);
    }
    let found = deduction.found;
    let function = absent_if(
        functions::declared_by(unit, id, found, item.name_at),
        Cause::Invalid,
    )?;
    Ok(function.filter(|&it| unit.functions[it].signature.agrees_with(&signature)))
}
