//! Enters skimmed declarations in their scopes.

use super::Unit;
use super::scopes::{Binding, Found, Scope, ScopeId, Scopes};
use crate::cuda::failure::Result;
use crate::cuda::read::parse;
use crate::cuda::read::parse::names;
use crate::cuda::skim::items::{DESTRUCTOR, Item, ItemKind};
use crate::cuda::skim::tokens::At;

/// Skims the tokens from `start` up to `end`, and enters all that they declare.
pub fn enter_namespace(unit: &mut Unit<'_>, scope: ScopeId, start: At, end: At) -> Result<()> {
    let items = unit.skimmer(None).run(start, end);
    unit.spellings
        .add_outer_names(items.iter().map(|item| item.name));
    for item in items {
        enter(unit, scope, item)?;
    }
    Ok(())
}

pub fn enter<'a>(unit: &mut Unit<'a>, scope: ScopeId, mut item: Item<'a>) -> Result<()> {
    item.flags.is_static |= unit.scopes[scope].is_internal;
    if let Some(home) = named_namespace(unit, scope, &item) {
        item.qualifier = None;
        return enter(unit, home, item);
    }
    let scope = specialized_namespace(unit, scope, &item).unwrap_or(scope);
    let id = unit.scopes.add_item(item, scope);
    // A class's members can use each other in any order.
    let from = if unit.scopes[scope].class.is_some() {
        0
    } else {
        item.name_at
    };
    match item.kind {
        ItemKind::Namespace { is_inline } => {
            namespace_definition(unit, scope, item.name_at, is_inline)?
        }
        ItemKind::UsingNamespace => {
            // A namespace that is not found is from a skipped header, and has nothing that device code could use.
            let named = parse::outside(unit, scope, item.name_at, names::name);
            if let Ok(Some(Found::Namespace(other))) = named.map(|named| named.found) {
                unit.scopes[scope].nominated.push((from, other));
            }
        }
        ItemKind::Assertion | ItemKind::Anonymous(_) => {}
        _ if item.is_instantiation => {}
        _ if item.qualifier.is_some() => {
            unit.scopes.qualified.entry(item.name).or_default().push(id)
        }
        _ => unit.scopes.bind(scope, item.name, from, Binding::Item(id)),
    }
    Ok(())
}

/// Enters `namespace a::b { ... }`, whose names start at `start`.
fn namespace_definition(
    unit: &mut Unit<'_>,
    outer: ScopeId,
    start: At,
    is_inline: bool,
) -> Result<()> {
    let tokens = unit.tokens;
    let _level = unit.budget.descend(start)?;
    let open = tokens.find(start, &["{", ";"]);
    let mut path: Vec<_> = (start..open).filter(|&at| tokens.is_name(at)).collect();
    let is_open = is_inline || path.is_empty();
    if path.is_empty() {
        // A namespace with no name goes by its brace.
        path.push(open);
    }
    let mut scope = outer;
    for at in path {
        scope = namespace(unit, scope, at, is_open);
    }
    unit.scopes[scope].is_inline |= is_inline;
    enter_namespace(unit, scope, open + 1, tokens.skip(open) - 1)
}

/// Finds or makes the namespace that is named at `at`. The names of one that `is_open` need no qualifier.
fn namespace(unit: &mut Unit<'_>, outer: ScopeId, at: At, is_open: bool) -> ScopeId {
    let name = unit.tokens.text(at);
    let scopes = &mut unit.scopes;
    let first_in = |home: ScopeId| scopes[home].names.get(name)?.first();
    let mut first = first_in(outer);
    // A program can reopen one of CUDA's namespaces, such as `std`.
    if outer == Scopes::GLOBAL {
        first = first.or(first_in(Scopes::BUILT_IN));
    }
    if let Some((_, Binding::Known(Found::Namespace(known)))) = first {
        return *known;
    }
    let mut path = scopes[outer].path.clone();
    if !is_open {
        path += &format!("{name}::");
    }
    let is_internal = scopes[outer].is_internal || name == "{";
    let scope = scopes.add(Scope {
        parent: Some(outer),
        is_namespace: true,
        is_internal,
        path,
        ..Scope::default()
    });
    scopes.bind(outer, name, at, Binding::Known(Found::Namespace(scope)));
    if is_open {
        scopes[outer].nominated.push((at, scope));
    }
    scope
}

/// The namespace in front of the name of a class or of a variable template, as in `template <> struct a::B<int>`.
fn named_namespace<'a>(unit: &mut Unit<'a>, scope: ScopeId, item: &Item<'a>) -> Option<ScopeId> {
    let is_wanted = matches!(item.kind, ItemKind::Class(_))
        || (item.kind == ItemKind::Variable && item.template_head.is_some());
    let start = item.qualifier?;
    if !is_wanted || unit.tokens.find(start, &["<", "{", ";"]) <= item.name_at {
        return None;
    }
    match qualifier_of(unit, item, scope, start)? {
        Found::Namespace(home) => Some(home),
        _ => None,
    }
}

/// What the `A::B` means that starts at `start`, in front of an item's name.
pub fn qualifier_of<'a>(
    unit: &mut Unit<'a>,
    item: &Item<'a>,
    scope: ScopeId,
    start: At,
) -> Option<Found> {
    let named = parse::outside(unit, scope, start, |parser| {
        parser.name_end = item.name_at - 1 - usize::from(item.name == DESTRUCTOR);
        names::name(parser)
    });
    named.ok()?.found
}

/// Where the template is that an item specialises, which may be in an inline namespace.
fn specialized_namespace(unit: &Unit<'_>, scope: ScopeId, item: &Item<'_>) -> Option<ScopeId> {
    let is_explicit = unit.tokens.text(item.template_head? + 1) == ">";
    let is_partial = item.kind != ItemKind::Function && unit.tokens.text(item.name_at + 1) == "<";
    if !(is_explicit || is_partial) || item.qualifier.is_some() {
        return None;
    }
    let has_template = |&home: &ScopeId| {
        unit.scopes
            .items(home, item.name)
            .iter()
            .any(|&id| unit.item(id).template_head.is_some())
    };
    unit.scopes
        .with_inline(scope)
        .into_iter()
        .find(has_template)
}
