//! The instantiations of templates that are not functions, and the choice among their specialisations.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::deduction::Deduction;
use super::describe::describe_arguments;
use super::scopes::{Declared, Found, ItemId, ScopeId};
use super::types::{Argument, Kind, Type};
use super::{Unit, classes, lookup, templates};
use crate::cuda::failure::{Cause, Failure, Result, absent_if};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse;
use crate::cuda::read::parse::{declarators, names};
use crate::cuda::skim::items;
use crate::cuda::skim::items::ItemKind;
use crate::cuda::skim::tokens::At;

/// What the templates of classes, aliases and variables have given so far.
#[derive(Default)]
pub struct Instantiations {
    /// Each instantiation is here under its arguments both as they were written and with the defaults.
    by_arguments: FxHashMap<(ItemId, Vec<Argument>), Found>,
    /// The variables that are arguments of templates, by their identifiers.
    pub addressed: FxHashMap<Rc<str>, Operand>,
}

impl Instantiations {
    /// About how many instantiations there are.
    pub fn count(&self) -> usize {
        self.by_arguments.len() / 2
    }

    fn get(&self, template: ItemId, arguments: &[Argument]) -> Option<Found> {
        self.by_arguments
            .get(&(template, arguments.to_vec()))
            .cloned()
    }

    fn insert(&mut self, template: ItemId, arguments: Vec<Argument>, instantiation: &Found) {
        self.by_arguments
            .insert((template, arguments), instantiation.clone());
    }
}

/// A specialisation that suits some arguments.
struct Match {
    item: ItemId,
    /// The scope that has the specialisation's own arguments.
    scope: ScopeId,
    pattern: Vec<Argument>,
}

pub fn instantiate(
    unit: &mut Unit<'_>,
    template: ItemId,
    given: Vec<Argument>,
    at: At,
) -> Result<Found> {
    let Declared {
        item, scope: outer, ..
    } = unit.scopes[template];
    let primary = unit.scopes.items(outer, item.name)[0];
    if given.iter().any(Argument::is_pattern) {
        let ty = match item.kind {
            ItemKind::Class(_) => Some(Kind::Applied(primary, given.into()).into()),
            ItemKind::Alias => aliased_pattern(unit, primary, &given, at),
            _ => None,
        };
        return Ok(Found::Type(ty.unwrap_or(Kind::Dependent.into())));
    }
    if let Some(known) = unit.instantiations.get(primary, &given) {
        return Ok(known);
    }
    templates::check_instantiation_count(unit, at)?;
    let head = unit.item(primary).template_head.unwrap_or(at);
    let bound = templates::argument_scope(unit, outer, head, &templates::all_given(&given), at)?;
    let found = match unit.instantiations.get(primary, &bound.arguments) {
        Some(known) => known,
        None => new_instantiation(unit, template, &bound, at)?,
    };
    unit.instantiations.insert(primary, given, &found);
    unit.instantiations.insert(primary, bound.arguments, &found);
    Ok(found)
}

/// Makes an instantiation from the definition that suits its arguments.
fn new_instantiation(
    unit: &mut Unit<'_>,
    template: ItemId,
    bound: &templates::Bound,
    at: At,
) -> Result<Found> {
    let Declared {
        item, scope: outer, ..
    } = unit.scopes[template];
    let all = unit.scopes.items(outer, item.name);
    let primary = all[0];
    let (chosen, scope) =
        definition(unit, &all, &bound.arguments, at)?.unwrap_or((primary, bound.scope));
    let spelled = describe_arguments(unit, &bound.arguments);
    if !matches!(item.kind, ItemKind::Class(_)) {
        return lookup::read_item(unit, chosen, scope, &spelled);
    }
    let name = format!("{}{}{spelled}", unit.scopes.path(outer), item.name);
    let keyword = match unit.item(chosen).kind {
        ItemKind::Class(keyword) => Some(keyword),
        _ => None,
    };
    let class = classes::new_class(unit, name, scope, keyword)?;
    unit.classes[class].origin = Some((primary, bound.arguments.clone()));
    Ok(Found::Type(Kind::Class(class).into()))
}

/// What an alias template stands for in a pattern, if that is a class template from which arguments can be deduced.
fn aliased_pattern(unit: &mut Unit<'_>, alias: ItemId, given: &[Argument], at: At) -> Option<Type> {
    let Declared { item, scope, .. } = unit.scopes[alias];
    let given = templates::all_given(given);
    let bound = templates::argument_scope(unit, scope, item.template_head?, &given, at).ok()?;
    let aliased = parse::outside(unit, bound.scope, item.start, |parser| {
        parser.builder.mode.is_pattern = true;
        declarators::aliased_type(parser, &item)
    });
    aliased
        .ok()
        .filter(|ty| ty.layers().any(|it| matches!(it.kind, Kind::Applied(..))))
}

/// The definition among `all` that these arguments choose, with its scope.
fn definition(
    unit: &mut Unit<'_>,
    all: &[ItemId],
    arguments: &[Argument],
    at: At,
) -> Result<Option<(ItemId, ScopeId)>> {
    let mut matches = Vec::new();
    let mut general = None;
    for &id in all {
        let item = unit.item(id);
        let Some(head) = item.template_head else {
            continue;
        };
        if unit.tokens.text(item.name_at + 1) == "<" {
            matches.extend(specialization(unit, id, all[0], arguments, at)?);
        } else if let ItemKind::Class(keyword) = item.kind
            && items::tag_head(unit.tokens, keyword).body.is_some()
        {
            general = general.or(Some((id, head)));
        }
    }
    let is_best = |own: &&Match| {
        matches
            .iter()
            .all(|other| deduce(unit, &other.pattern, &own.pattern).is_some())
    };
    if let Some(best) = matches.iter().find(is_best) {
        return Ok(Some((best.item, best.scope)));
    }
    if !matches.is_empty() {
        return Err(Failure::invalid(
            at,
            "more than one specialisation suits these arguments",
        ));
    }
    let Some((id, head)) = general else {
        return Ok(None);
    };
    let given = templates::all_given(arguments);
    let bound = templates::argument_scope(unit, unit.scopes[id].scope, head, &given, at)?;
    Ok(Some((id, bound.scope)))
}

/// What the pattern's parameters must be for it to give these arguments.
fn deduce(
    unit: &Unit<'_>,
    pattern: &[Argument],
    arguments: &[Argument],
) -> Option<Vec<Option<Argument>>> {
    let mut deduction = Deduction::new(&unit.classes, Vec::new());
    let agrees = deduction.arguments(pattern, arguments);
    agrees.then_some(deduction.found)
}

/// Tries the specialisation `id` for these arguments.
fn specialization(
    unit: &mut Unit<'_>,
    id: ItemId,
    primary: ItemId,
    arguments: &[Argument],
    at: At,
) -> Result<Option<Match>> {
    let Declared {
        item, scope: outer, ..
    } = unit.scopes[id];
    let Some(head) = item.template_head else {
        return Ok(None);
    };
    let pattern_scope = templates::pattern_scope(unit, outer, item.template_head)?;
    let pattern = parse::outside(unit, pattern_scope, item.name_at + 1, |parser| {
        parser.builder.mode.is_pattern = true;
        names::template_arguments(parser)
    });
    // A specialisation for a type of a skipped header cannot match, since no argument has that type.
    let Some(pattern) = absent_if(pattern, Cause::Unknown)? else {
        return Ok(None);
    };
    let Some(deduced) = deduce(unit, &pattern, arguments) else {
        return Ok(None);
    };
    // Its arguments are read again with what was deduced, and must then be the very same.
    let mut read_again = || {
        let scope = templates::argument_scope(unit, outer, head, &deduced, at)?.scope;
        let own = parse::outside(unit, scope, item.name_at + 1, names::template_arguments)?;
        let primary_head = unit.item(primary).template_head.unwrap_or(head);
        let own = templates::all_given(&own);
        let bound = templates::argument_scope(unit, outer, primary_head, &own, at)?;
        Ok((bound.arguments == arguments).then_some(scope))
    };
    let scope = absent_if(read_again(), Cause::Invalid)?.flatten();
    Ok(scope.map(|scope| Match {
        item: id,
        scope,
        pattern,
    }))
}
