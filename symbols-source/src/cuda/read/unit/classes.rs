//! Structs, classes and unions.
//!
//! A class is read in steps, each when it is first needed, so that a host class costs nothing and causes no error:
//!
//! 1. Naming it makes a [`Class`], which has only a name and an empty scope.
//! 2. Looking for a member *opens* it: [`open`] reads its bases, and skims its members into that scope.
//! 3. Needing its size *completes* it: `layouts` reads its data members and places them.
//!
//! A member function is only read if it is called.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bases::Base;
use super::layouts::Body;
use super::lookup::Query;
use super::scopes::{Binding, Declared, Found, ItemId, Scope, ScopeId, Scopes};
use super::types::{Argument, Kind, Type};
use super::{Unit, bases, definitions, entering, enums, lookup};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::parse;
use crate::cuda::read::parse::attributes;
use crate::cuda::read::parse::attributes::Attributes;
use crate::cuda::read::parse::lambdas::Capture;
use crate::cuda::skim::items;
use crate::cuda::skim::items::{DESTRUCTOR, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Program, Record};
use crate::syntax::Id;

/// The types that have been made for declarations, so that reading one twice gives the same type.
#[derive(Default)]
pub struct Tags {
    /// The class or the enumeration that each keyword defines in a scope. A lambda's `[` counts as its keyword.
    pub defined: FxHashMap<(ScopeId, At), Type>,
    /// The classes that the source names and does not declare, such as Rust's.
    pub foreign: FxHashMap<String, Id<Class>>,
}

pub struct Class {
    /// The name as C++ writes it, with its namespaces and its template arguments.
    pub name: String,
    /// What it is in the tree.
    pub lowered: tree::Kind,
    pub scope: ScopeId,
    /// The keyword of its definition.
    pub keyword: Option<At>,
    /// The template that it is an instantiation of.
    pub origin: Option<(ItemId, Vec<Argument>)>,
    /// The direct bases that could be read, once the class has been opened.
    pub bases: Vec<Base>,
    /// Why device code can have no object of it, though it may name its constants and types.
    pub host_only: Option<Failure>,
    /// Whether a data member is `private` or `protected`.
    pub has_non_public_data: bool,
    /// What it captures, if it is a lambda's.
    pub captures: Option<Rc<[Capture]>>,
    /// Its data members' declarations, once it has been opened.
    pub members: Option<Result<Vec<ItemId>>>,
    /// Its member functions that are `= default`, which no lookup finds.
    pub defaulted: Vec<ItemId>,
    pub body: Option<Result<Rc<Body>>>,
    /// Whether it is one of OpenCL's vectors.
    pub is_vector: bool,
}

impl Class {
    /// A class that has no definition, and has not been opened.
    fn new(name: String, lowered: tree::Kind, scope: ScopeId) -> Self {
        Self {
            name,
            lowered,
            scope,
            keyword: None,
            origin: None,
            bases: Vec::new(),
            host_only: None,
            has_non_public_data: false,
            captures: None,
            members: None,
            defaulted: Vec::new(),
            body: None,
            is_vector: false,
        }
    }
}

/// The type that a skimmed class or enumeration is, in whichever declaration of its name has the body.
pub fn declared_tag(unit: &mut Unit<'_>, id: ItemId) -> Result<Type> {
    let Declared { item, scope, .. } = unit.scopes[id];
    if let Some((definition, inside)) = definitions::of_member(unit, id)
        && let ItemKind::Class(keyword) = definition.kind
    {
        if let Some(known) = unit.tags.defined.get(&(scope, keyword)) {
            return Ok(known.clone());
        }
        let ty = tag_at(unit, inside, keyword)?;
        unit.tags.defined.insert((scope, keyword), ty.clone());
        return Ok(ty);
    }
    let keyword = |id: ItemId| match unit.item(id).kind {
        ItemKind::Class(keyword) | ItemKind::Enum(keyword) => Some(keyword),
        _ => None,
    };
    let namesakes = unit.scopes.items(scope, item.name);
    let all: Vec<_> = namesakes.into_iter().filter_map(keyword).collect();
    let defined = all
        .iter()
        .find(|&&keyword| items::tag_head(unit.tokens, keyword).body.is_some());
    // A program may declare one of CUDA's structs again, as in `struct __half;`.
    if defined.is_none()
        && scope == Scopes::GLOBAL
        && let Some(own) = lookup::built_in_type(unit, item.name)
    {
        return Ok(own);
    }
    let keyword = defined.or(all.first()).copied().unwrap_or(item.start);
    tag_at(unit, scope, keyword)
}

/// The class or the enumeration that is declared at this keyword.
pub fn tag_at(unit: &mut Unit<'_>, scope: ScopeId, keyword: At) -> Result<Type> {
    if let Some(known) = unit.tags.defined.get(&(scope, keyword)) {
        return Ok(known.clone());
    }
    if unit.tokens.text(keyword) == "enum" {
        return enums::enumeration(unit, scope, keyword);
    }
    let name = items::tag_head(unit.tokens, keyword)
        .name_or_declarator(unit.tokens)
        .unwrap_or("unnamed");
    let name = format!("{}{name}", unit.scopes.path(scope));
    let ty = Type::from(Kind::Class(new_class(unit, name, scope, Some(keyword))?));
    unit.tags.defined.insert((scope, keyword), ty.clone());
    Ok(ty)
}

pub fn new_class(
    unit: &mut Unit<'_>,
    name: String,
    outer: ScopeId,
    keyword: Option<At>,
) -> Result<Id<Class>> {
    let mut own = Attributes::default();
    if let Some(keyword) = keyword
        && unit.tokens.is_built_in(keyword)
    {
        parse::outside(unit, outer, keyword + 1, |parser| {
            attributes::read(parser, &mut own)
        })?;
    }
    let is_vector = own.opencl.is_some();
    let lowered = match own.opencl {
        Some(vector) => tree::Kind::Named(vector),
        None => {
            let is_union = keyword.is_some_and(|at| unit.tokens.text(at) == "union");
            let tag = unit.spellings.tags.fresh(&name, true);
            tree::Kind::Record(unit.program.records.push(Record::new(tag, is_union)))
        }
    };
    let class = Some(unit.classes.next_id());
    let scope = unit.scopes.add(Scope {
        parent: Some(outer),
        class,
        path: format!("{name}::"),
        ..Scope::default()
    });
    Ok(unit.classes.push(Class {
        keyword,
        is_vector,
        ..Class::new(name, lowered, scope)
    }))
}

/// A class that the later phases know by this name.
pub fn foreign_class(unit: &mut Unit<'_>, name: &str) -> Id<Class> {
    undefined_class(unit, name.to_owned(), name, |_| {
        tree::Kind::Named(name.into())
    })
}

/// A type that nothing defines.
pub fn opaque_class(unit: &mut Unit<'_>, name: &str) -> Type {
    if unit.settings.purpose.guesses_types() {
        return Kind::Class(foreign_class(unit, name)).into();
    }
    let record = Record::new(naming::member(name), false);
    let lower = |program: &mut Program| tree::Kind::Record(program.records.push(record));
    Kind::Class(undefined_class(unit, format!("struct {name}"), name, lower)).into()
}

/// Finds the class that has this key among the foreign ones, or else makes it.
fn undefined_class(
    unit: &mut Unit<'_>,
    key: String,
    name: &str,
    lower: impl FnOnce(&mut Program) -> tree::Kind,
) -> Id<Class> {
    if let Some(&class) = unit.tags.foreign.get(&key) {
        return class;
    }
    let scope = unit.scopes.add(Scope {
        class: Some(unit.classes.next_id()),
        ..Scope::default()
    });
    let unopened = Class::new(name.to_owned(), lower(&mut unit.program), scope);
    let class = unit.classes.push(Class {
        members: Some(Ok(Vec::new())),
        ..unopened
    });
    unit.tags.foreign.insert(key, class);
    class
}

/// Enters the class's members in its scope, unless that has been done.
pub fn open(unit: &mut Unit<'_>, class: Id<Class>, at: At) -> Result<()> {
    if unit.classes[class].members.is_none() {
        // Its members may name it while they are being entered.
        unit.classes[class].members = Some(Ok(Vec::new()));
        unit.classes[class].members = Some(enter_members(unit, class));
    }
    let own = &unit.classes[class];
    if let Some(Err(failure)) = &own.members {
        return Err(failure.clone());
    }
    let has_definition = own
        .keyword
        .is_some_and(|keyword| items::tag_head(unit.tokens, keyword).body.is_some());
    if own.body.is_none() && !has_definition {
        return Err(Failure::invalid(
            at,
            format!("`{}` is declared, but not defined", own.name),
        ));
    }
    Ok(())
}

/// Reads the bases, and skims the members into the class's scope. Returns the declarations of the data members.
fn enter_members(unit: &mut Unit<'_>, class: Id<Class>) -> Result<Vec<ItemId>> {
    let tokens = unit.tokens;
    let Class { scope, keyword, .. } = unit.classes[class];
    let Some(keyword) = keyword else {
        return Ok(Vec::new());
    };
    let head = items::tag_head(tokens, keyword);
    let Some(open) = head.body else {
        return Ok(Vec::new());
    };
    if let Some(colon) = head.colon {
        match bases::read_all(unit, class, colon) {
            Err(failure) if failure.cause == Cause::Exhausted => return Err(failure),
            outcome => unit.classes[class].host_only = outcome.err(),
        }
    }
    let name = head.name.map(|at| tokens.text(at));
    let mut members = Vec::new();
    unit.budget.spend(tokens.skip(open) - open);
    let mut skimmer = unit.skimmer(name);
    skimmer.is_non_public = tokens.text(keyword) == "class";
    for item in skimmer.run(open + 1, tokens.skip(open) - 1) {
        match item.kind {
            _ if item.flags.is_virtual => {
                let refusal = Failure::refused(item.start, "a virtual function");
                unit.classes[class].host_only.get_or_insert(refusal);
            }
            ItemKind::Using if bases::inherit_constructors(unit, class, &item) => {}
            ItemKind::Function if item.flags.is_friend && item.body.is_none() => {}
            ItemKind::Function if item.flags.is_defaulted => {
                let id = unit.scopes.add_item(item, scope);
                unit.classes[class].defaulted.push(id);
            }
            ItemKind::Variable | ItemKind::Anonymous(_)
                if !item.flags.is_static && !item.flags.is_friend =>
            {
                members.push(unit.scopes.add_item(item, scope));
                unit.classes[class].has_non_public_data |= item.flags.is_non_public;
                let field_names = match item.kind {
                    ItemKind::Anonymous(keyword) => anonymous_names(unit, scope, keyword)?,
                    _ => vec![item.name],
                };
                for name in field_names {
                    unit.scopes.define(scope, name, Found::Field(class));
                }
            }
            _ => entering::enter(unit, scope, item)?,
        }
    }
    // Its own name comes last, since a data member can have it too.
    if let Some(name) = name {
        unit.scopes
            .define(scope, name, Found::Type(Kind::Class(class).into()));
    }
    Ok(members)
}

/// The members of the anonymous struct or union at this keyword.
pub fn anonymous_names<'a>(
    unit: &mut Unit<'a>,
    scope: ScopeId,
    keyword: At,
) -> Result<Vec<&'a str>> {
    let _level = unit.budget.descend(keyword)?;
    let ty = tag_at(unit, scope, keyword)?;
    let inside = lookup::scope_of(unit, &ty, keyword)?;
    let is_field =
        |bindings: &[(At, Binding)]| matches!(bindings, [(_, Binding::Known(Found::Field(_)))]);
    let names = unit.scopes[inside].names.iter();
    let fields = names.filter(|(_, bindings)| is_field(bindings));
    Ok(fields.map(|(&name, _)| name).collect())
}

/// The member functions of this name that device code can call. The class must be open.
pub fn members_named(unit: &Unit<'_>, class: Id<Class>, name: &str) -> Vec<ItemId> {
    let mut all = unit.scopes.functions(unit.classes[class].scope, name, 0);
    all.retain(|&id| !unit.item(id).flags.is_friend && unit.is_for_device(id));
    all
}

/// The member functions of this name that an object of the class has: its own, or else those of its bases.
pub fn visible_members<'a>(
    unit: &mut Unit<'a>,
    class: Id<Class>,
    name: &'a str,
    at: At,
) -> Result<Vec<ItemId>> {
    open(unit, class, at)?;
    match lookup::qualified(unit, unit.classes[class].scope, Query::new(name, At::MAX))? {
        Some(Found::Functions(all)) => Ok(all),
        _ => Ok(Vec::new()),
    }
}

/// Its destructor, if that does something.
pub fn destructor(unit: &Unit<'_>, class: Id<Class>) -> Option<ItemId> {
    let is_empty = |id: ItemId| {
        unit.item(id)
            .body
            .is_some_and(|open| unit.tokens.text(open + 1) == "}")
    };
    let mut all = members_named(unit, class, DESTRUCTOR).into_iter();
    all.find(|&id| !is_empty(id) && !unit.item(id).flags.is_deleted)
}

pub fn no_member(unit: &Unit<'_>, class: Id<Class>, name: &str, at: At) -> Failure {
    Failure::invalid(
        at,
        format!("`{}` has no member `{name}`", unit.classes[class].name),
    )
}
