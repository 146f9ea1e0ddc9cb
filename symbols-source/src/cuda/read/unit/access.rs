//! Whether a `private` or `protected` member can be named.
//!
//! A program that nvcc accepts names one from outside only to ask whether it can: in a template's signature or
//! arguments, where the error takes that template out of the choice. So access is checked there, and nowhere else.

use super::classes::Class;
use super::scopes::{Declared, ItemId, ScopeId};
use super::{Unit, bases};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::Builder;
use crate::cuda::skim::items;
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

/// Checks a data member, a type or a static variable. A function is checked once it has been chosen.
pub fn check_name(builder: &Builder<'_, '_>, class: Id<Class>, name: &str, at: At) -> Result<()> {
    if builder.frame.function.is_some() {
        return Ok(());
    }
    let unit = &*builder.unit;
    let own = &unit.classes[class];
    let fields = own.members.iter().flatten().flatten().copied();
    let mut all = fields.chain(unit.scopes.items(own.scope, name));
    all.find(|&id| unit.item(id).name == name)
        .map_or(Ok(()), |member| check(builder, member, at))
}

pub fn check(builder: &Builder<'_, '_>, member: ItemId, at: At) -> Result<()> {
    let unit = &*builder.unit;
    let is_asked = builder.frame.function.is_none() && unit.scopes[builder.scope].is_in_template;
    let Some(class) = unit.owner(member).filter(|_| is_asked) else {
        return Ok(());
    };
    let item = unit.item(member);
    // A derived class may name what is `protected`.
    let is_inside = |scope: ScopeId| {
        let own = unit.scopes[scope].class;
        own.is_some_and(|own| bases::distance(&unit.classes, own, class).is_some())
    };
    if !item.flags.is_hidden
        || unit.scopes.outwards(builder.scope).any(is_inside)
        || is_friend(unit, class, builder.scope, at)
    {
        return Ok(());
    }
    let class = &unit.classes[class].name;
    let message = format!("`{}` is not a public member of `{class}`", item.name);
    Err(Failure::invalid(at, message))
}

/// Whether a `friend` declaration of the class has the name of a class around `scope`, or that of the template at `at`.
fn is_friend(unit: &Unit<'_>, class: Id<Class>, scope: ScopeId, at: At) -> bool {
    let tokens = unit.tokens;
    let head_of = |class: Id<Class>| Some(items::tag_head(tokens, unit.classes[class].keyword?));
    let around = unit.scopes.outwards(scope);
    let mut names: Vec<_> = around
        .filter_map(|scope| Some(tokens.text(head_of(unit.scopes[scope].class?)?.name?)))
        .collect();
    let declared =
        (0..unit.scopes.item_count()).map(|index| &unit.scopes[Id::<Declared>::new(index)]);
    let template = declared
        .filter(|it| it.item.head.is_some_and(|head| head < at))
        .max_by_key(|it| it.item.head);
    names.extend(template.map(|it| it.item.name));

    let Some(open) = head_of(class).and_then(|head| head.body) else {
        return false;
    };
    (open..tokens.skip(open))
        .filter(|&at| tokens.text(at) == "friend")
        .flat_map(|at| at..tokens.find(at, &["(", ";"]))
        .any(|at| names.contains(&tokens.text(at)))
}
