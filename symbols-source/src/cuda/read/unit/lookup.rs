//! Finds what a name means. A declaration is read when it is first found.

use super::describe::describe;
use super::scopes::{Binding, Declared, Found, ItemId, ScopeId, Scopes};
use super::types::{Kind, Type};
use super::{Unit, classes, enums, globals, rust};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::parse;
use crate::cuda::read::parse::{Parser, declarators, names, packs};
use crate::cuda::skim::items::ItemKind;
use crate::cuda::skim::tokens::At;

/// A name to look for.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub name: &'a str,
    /// Only what is declared before this token counts.
    pub at: At,
    pub wanted: Wanted,
}

/// Which meanings of a name count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Any,
    /// After `struct` or the like: a class or an enumeration.
    Tag,
    /// In front of `::`: a type, a template or a namespace.
    Scope,
}

impl<'a> Query<'a> {
    pub fn new(name: &'a str, at: At) -> Self {
        Self {
            name,
            at,
            wanted: Wanted::Any,
        }
    }
}

/// What a name with no qualifier means in a scope.
pub fn unqualified<'a>(
    unit: &mut Unit<'a>,
    scope: ScopeId,
    query: Query<'a>,
) -> Result<Option<Found>> {
    let mut next = Some(scope);
    let mut waiting = Vec::new();
    while let Some(scope) = next {
        let mut here = vec![scope];
        if !unit.scopes[scope].nominated.is_empty() || !waiting.is_empty() {
            // A nominated namespace's names count as those of the nearest namespace around both.
            waiting.extend(with_nominated(&unit.scopes, scope, query.at).split_off(1));
            let is_here =
                |it: ScopeId| it == scope || (it == Scopes::BUILT_IN && scope == Scopes::GLOBAL);
            here.extend(waiting.extract_if(.., |other| unit.scopes.outwards(*other).any(is_here)));
        }
        if let Some(found) = find_in(unit, &here, query)? {
            return Ok(Some(found));
        }
        if let Some(found) = find_in_bases(unit, scope, query, false)? {
            return Ok(Some(found));
        }
        next = unit.scopes[scope].parent;
    }
    rust::name(unit, query.name, query.at)
}

/// What a name means after `scope::`.
pub fn qualified<'a>(
    unit: &mut Unit<'a>,
    scope: ScopeId,
    query: Query<'a>,
) -> Result<Option<Found>> {
    let mut tries = vec![
        unit.scopes.with_inline(scope),
        with_nominated(&unit.scopes, scope, query.at),
    ];
    if scope == Scopes::GLOBAL {
        tries.push(vec![Scopes::BUILT_IN]);
    }
    for scopes in tries {
        if let Some(found) = find_in(unit, &scopes, query)? {
            return Ok(Some(found));
        }
    }
    find_in_bases(unit, scope, query, true)
}

/// What a name means in the bases of a class that does not declare it. A dependent base only counts for a qualified name.
fn find_in_bases<'a>(
    unit: &mut Unit<'a>,
    scope: ScopeId,
    query: Query<'a>,
    is_qualified: bool,
) -> Result<Option<Found>> {
    let Some(class) = unit.scopes[scope].class else {
        return Ok(None);
    };
    for base in unit.classes[class].bases.clone() {
        let _level = unit.budget.descend(query.at)?;
        unit.budget.spend(1);
        if (is_qualified || !base.is_dependent)
            && let Some(found) = qualified(unit, unit.classes[base.class].scope, query)?
        {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// The scope and all that it nominates, directly or not.
fn with_nominated(scopes: &Scopes<'_>, scope: ScopeId, at: At) -> Vec<ScopeId> {
    let mut all = vec![scope];
    let mut next = 0;
    while let Some(&scope) = all.get(next) {
        for &(from, other) in &scopes[scope].nominated {
            if from <= at && !all.contains(&other) {
                all.push(other);
            }
        }
        next += 1;
    }
    all
}

fn is_tag(unit: &Unit<'_>, binding: &Binding) -> bool {
    matches!(binding, Binding::Item(id) if matches!(unit.item(*id).kind, ItemKind::Class(_) | ItemKind::Enum(_)))
}

fn bindings(unit: &Unit<'_>, scopes: &[ScopeId], query: Query<'_>) -> Vec<Binding> {
    let is_wanted = |binding: &Binding| match (binding, query.wanted) {
        (&Binding::Item(id), _)
            if unit.item(id).flags.is_friend
                && unit.scopes[unit.scopes[id].scope].class.is_some() =>
        {
            false
        }
        (_, Wanted::Any) => true,
        (Binding::Item(_), Wanted::Tag) => is_tag(unit, binding),
        (Binding::Known(found), Wanted::Tag) => matches!(found, Found::Type(_)),
        (&Binding::Item(id), Wanted::Scope) => !matches!(
            unit.item(id).kind,
            ItemKind::Variable | ItemKind::Function | ItemKind::Enumerator(_)
        ),
        (Binding::Known(found), Wanted::Scope) => {
            !matches!(found, Found::Value(_) | Found::Field(_))
        }
    };
    let all = scopes
        .iter()
        .filter_map(|&scope| unit.scopes[scope].names.get(query.name))
        .flatten();
    all.filter(|(from, binding)| *from < query.at && is_wanted(binding))
        .map(|(_, binding)| binding.clone())
        .collect()
}

/// What a name means in these very scopes, which count as one.
fn find_in<'a>(unit: &mut Unit<'a>, scopes: &[ScopeId], query: Query<'a>) -> Result<Option<Found>> {
    let mut bindings = bindings(unit, scopes, query);
    // Anything else of its name hides a tag.
    if bindings.iter().any(|binding| !is_tag(unit, binding)) {
        bindings.retain(|binding| !is_tag(unit, binding));
    }
    let mut functions = Vec::new();
    for binding in bindings {
        let found = match binding {
            Binding::Known(found) => found,
            Binding::Item(id) => resolve(unit, id)?,
        };
        match found {
            Found::Functions(more) => functions.extend(more),
            found => return Ok(Some(found)),
        }
    }
    if functions.is_empty() {
        return Ok(None);
    }
    // A program's functions overload CUDA's.
    if scopes.contains(&Scopes::GLOBAL) {
        functions.extend(
            unit.scopes
                .functions(Scopes::BUILT_IN, query.name, query.at),
        );
    }
    Ok(Some(Found::Functions(functions)))
}

/// What a declaration means.
pub fn resolve(unit: &mut Unit<'_>, id: ItemId) -> Result<Found> {
    let Declared {
        item,
        scope,
        ref meaning,
    } = unit.scopes[id];
    match (meaning, item.kind) {
        (Some(known), _) => return known.clone(),
        (_, ItemKind::Function) => return Ok(Found::Functions(vec![id])),
        _ if item.template_head.is_some() => return Ok(Found::Template(id)),
        // These can be named while they are being read.
        (_, ItemKind::Enum(_) | ItemKind::Enumerator(_)) => return read_item(unit, id, scope, ""),
        _ => {}
    }
    let circular = Failure::invalid(item.name_at, format!("`{}` depends on itself", item.name));
    unit.scopes[id].meaning = Some(Err(circular));
    let meaning = read_item(unit, id, scope, "");
    unit.scopes[id].meaning = Some(meaning.clone());
    meaning
}

/// Reads a declaration in a scope, which has any template arguments. `arguments` spells those.
pub fn read_item(
    unit: &mut Unit<'_>,
    id: ItemId,
    scope: ScopeId,
    arguments: &str,
) -> Result<Found> {
    let item = unit.item(id);
    parse::outside(unit, scope, item.start, |parser| match item.kind {
        ItemKind::Class(_) | ItemKind::Enum(_) => {
            classes::declared_tag(parser.builder.unit, id).map(Found::Type)
        }
        ItemKind::Enumerator(keyword) => {
            enums::enumerator(parser.builder.unit, scope, keyword, &item)
        }
        ItemKind::Typedef | ItemKind::Alias => {
            declarators::aliased_type(parser, &item).map(Found::Type)
        }
        ItemKind::Using | ItemKind::NamespaceAlias => {
            parser.cursor.at = if item.kind == ItemKind::Using {
                item.start + 1
            } else {
                item.name_at + 2
            };
            parser.cursor.eat("typename");
            used(parser)
        }
        _ => globals::outer_variable(parser, id, arguments),
    })
}

/// What a using-declaration names. `using Bases::f...;` names the functions of each base.
fn used(parser: &mut Parser<'_, '_>) -> Result<Found> {
    let one = |parser: &mut Parser<'_, '_>| names::name(parser)?.declared(parser.builder.unit);
    let at = parser.cursor.at;
    let Some(expansion) = packs::in_list(parser) else {
        return one(parser);
    };
    let mut all = Vec::new();
    for found in expansion.read(parser, one)? {
        match found {
            Found::Functions(more) => all.extend(more),
            _ => {
                return Err(Failure::refused(
                    at,
                    "a pack in a `using` of anything but functions",
                ));
            }
        }
    }
    Ok(Found::Functions(all))
}

/// The scope that has the members of a class or of an enumeration.
pub fn scope_of(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<ScopeId> {
    match ty.kind {
        Kind::Class(class) => {
            classes::open(unit, class, at)?;
            Ok(unit.classes[class].scope)
        }
        Kind::Enum(id) => Ok(unit.enums[id].scope),
        _ => Err(Failure::invalid(
            at,
            format!("`{}` has no members", describe(unit, ty)),
        )),
    }
}

/// A type of CUDA's own header.
pub fn built_in_type(unit: &mut Unit<'_>, name: &str) -> Option<Type> {
    let id = *unit.scopes.items(Scopes::BUILT_IN, name).first()?;
    match resolve(unit, id) {
        Ok(Found::Type(ty)) => Some(ty),
        _ => None,
    }
}

pub fn undeclared(unit: &Unit<'_>, name: &str, at: At) -> Failure {
    if matches!(
        name,
        "malloc" | "free" | "wchar_t" | "char16_t" | "char32_t"
    ) {
        return Failure::refused(at, &format!("`{name}`"));
    }
    let library = match name {
        "nvcuda" | "wmma" => Some("the library for tensor cores"),
        "thrust" => Some("Thrust"),
        _ if name.starts_with("optix") => Some("OptiX"),
        _ => None,
    };
    if let Some(library) = library {
        // Overloads for the host may name these too, and must not get in the way.
        return Failure {
            cause: Cause::Unknown,
            ..Failure::refused(at, library)
        };
    }
    let advice = match unit.spellings.suggestion(name) {
        Some(other) => format!("did you mean `{other}`?"),
        None => "the toolkit's and the host's headers are skipped, and only a part of CUDA's library is built in".to_owned(),
    };
    Failure::new(
        at,
        Cause::Unknown,
        format!("`{name}` is not declared for device code; {advice}"),
    )
}
