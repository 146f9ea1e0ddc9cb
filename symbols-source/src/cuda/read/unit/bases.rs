//! The bases of classes. None is virtual, so each is a part of the object at a fixed offset, much as a member is.

use rustc_hash::FxHashSet;

use super::classes::Class;
use super::scopes::{Binding, ItemId, ScopeId};
use super::{Unit, classes};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::{self, Parser, packs, specifiers};
use crate::cuda::skim::items::{CONSTRUCTOR, Item, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::syntax::{Arena, Id};

#[derive(Clone, Copy)]
pub struct Base {
    pub class: Id<Class>,
    /// Whether it depends on a template's parameters. Its members are then not found without a qualifier or an object.
    pub is_dependent: bool,
    /// Whether the derived class inherits its constructors, by `using`.
    pub gives_constructors: bool,
    /// Whether it is `private` or `protected`.
    pub is_non_public: bool,
}

/// Reads the list of bases after a class's `:`. If one fails, the earlier ones are kept, since a host class may have
/// any base.
pub fn read_all(unit: &mut Unit<'_>, class: Id<Class>, colon: At) -> Result<()> {
    let outer = unit.scopes[unit.classes[class].scope].parent;
    let outer = outer.unwrap_or(unit.classes[class].scope);
    parse::outside(unit, outer, colon, |parser| {
        while parser.cursor.eat(":") || parser.cursor.eat(",") {
            match packs::in_list(parser) {
                Some(expansion) => _ = expansion.read(parser, |parser| read(parser, class))?,
                None => read(parser, class)?,
            }
        }
        Ok(())
    })
}

fn read(parser: &mut Parser<'_, '_>, class: Id<Class>) -> Result<()> {
    let keyword = parser.builder.unit.classes[class].keyword;
    let is_non_public = match parser.cursor.peek() {
        "public" | "protected" | "private" => parser.cursor.advance() != "public",
        _ => keyword.is_some_and(|at| parser.cursor.tokens.text(at) == "class"),
    };
    let start = parser.cursor.at;
    if parser.cursor.peek() == "virtual" {
        return Err(Failure::refused(start, "a virtual base"));
    }
    let ty = specifiers::read(parser)?.ty;
    let unit = &mut *parser.builder.unit;
    let base = ty
        .class()
        .ok_or_else(|| Failure::invalid(start, "a base must be a class"))?;
    classes::open(unit, base, start)?;
    if base == class || distance(&unit.classes, base, class).is_some() {
        return Err(Failure::invalid(start, "a class cannot be its own base"));
    }
    let is_parameter = |at: At| names_parameter(unit, parser.builder.scope, at);
    let is_dependent = (start..parser.cursor.at).any(is_parameter);
    unit.classes[class].bases.push(Base {
        class: base,
        is_dependent,
        gives_constructors: false,
        is_non_public,
    });
    Ok(())
}

/// Whether the token names a parameter of a template around the scope.
fn names_parameter(unit: &Unit<'_>, scope: ScopeId, at: At) -> bool {
    let name = unit.tokens.text(at);
    let mut around = unit.scopes.outwards(scope).map(|it| &unit.scopes[it]);
    let home = around.find(|it| it.names.contains_key(name));
    home.is_some_and(|home| {
        home.has_arguments && matches!(home.names[name][..], [(_, Binding::Known(_))])
    })
}

/// If a member is `using Base::Base;`, notes that, and returns true.
pub fn inherit_constructors(unit: &mut Unit<'_>, class: Id<Class>, item: &Item<'_>) -> bool {
    let tokens = unit.tokens;
    let repeats_name = (item.start..item.name_at).any(|at| tokens.text(at) == item.name);
    if item.kind != ItemKind::Using || !repeats_name {
        return false;
    }
    let named = parse::outside(unit, unit.classes[class].scope, item.start + 1, |parser| {
        parser.name_end = item.name_at - 1;
        specifiers::read(parser)
    });
    let named = named.ok().and_then(|specifiers| specifiers.ty.class());
    for base in &mut unit.classes[class].bases {
        base.gives_constructors |= Some(base.class) == named;
    }
    true
}

/// The class's own constructors, and those that it inherits. It must be open.
pub fn constructors(unit: &Unit<'_>, class: Id<Class>) -> Vec<ItemId> {
    let mut all = classes::members_named(unit, class, CONSTRUCTOR);
    for base in &unit.classes[class].bases {
        if base.gives_constructors {
            all.extend(constructors(unit, base.class));
        }
    }
    all
}

/// The class and then all its bases, nearest first, each with how many levels above the class it is.
pub fn ancestors(classes: &Arena<Class>, class: Id<Class>) -> Vec<(Id<Class>, usize)> {
    let mut all = vec![(class, 0)];
    let mut seen = FxHashSet::default();
    let mut next = 0;
    while let Some(&(derived, levels)) = all.get(next) {
        for base in &classes[derived].bases {
            if seen.insert(base.class) {
                all.push((base.class, levels + 1));
            }
        }
        next += 1;
    }
    all
}

/// How many levels above `derived` the class `base` is, if it is that class or a base of it. `derived` must be open.
pub fn distance(classes: &Arena<Class>, derived: Id<Class>, base: Id<Class>) -> Option<usize> {
    let mut all = ancestors(classes, derived).into_iter();
    all.find(|&(other, _)| other == base)
        .map(|(_, levels)| levels)
}

/// The position of the direct base of `derived` that is `base` or leads to it.
pub fn step_towards(unit: &Unit<'_>, derived: Id<Class>, base: Id<Class>, at: At) -> Result<usize> {
    let own = &unit.classes[derived];
    let leads =
        |&position: &usize| distance(&unit.classes, own.bases[position].class, base).is_some();
    let ways: Vec<_> = (0..own.bases.len()).filter(leads).collect();
    match ways[..] {
        [only] => Ok(only),
        _ => {
            let message = format!(
                "`{}` is not a base of `{}` exactly once",
                unit.classes[base].name, own.name
            );
            Err(Failure::invalid(at, message))
        }
    }
}
