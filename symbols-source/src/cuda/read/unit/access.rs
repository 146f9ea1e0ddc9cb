//! Whether a `private` or `protected` member can be named.
//!
//! A program that nvcc accepts names one from outside only to ask whether it can: in a template's signature or
//! arguments, where the error takes that template out of the choice. So access is checked there, and nowhere else.

use super::classes::Class;
use super::scopes::{Declared, ItemId, ScopeId};
use super::types::Type;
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

/// Whether the builder is in a template's signature or arguments.
pub fn is_asked(builder: &Builder<'_, '_>) -> bool {
    builder.frame.function.is_none() && builder.unit.scopes[builder.scope].is_in_template
}

pub fn check(builder: &Builder<'_, '_>, member: ItemId, at: At) -> Result<()> {
    let unit = &*builder.unit;
    let Some(class) = unit.owner(member).filter(|_| is_asked(builder)) else {
        return Ok(());
    };
    let item = unit.item(member);
    if !item.flags.is_hidden || sees_into(builder, class, at) {
        return Ok(());
    }
    let class = &unit.classes[class].name;
    let message = format!("`{}` is not a public member of `{class}`", item.name);
    Err(Failure::invalid(at, message))
}

/// Checks the conversion of an object to a base of it. It passes if the two types are not related so.
pub fn check_base(builder: &Builder<'_, '_>, derived: &Type, base: &Type, at: At) -> Result<()> {
    let unit = &*builder.unit;
    let Some((mut class, base)) = derived
        .class()
        .zip(base.class())
        .filter(|_| is_asked(builder))
    else {
        return Ok(());
    };
    while bases::distance(&unit.classes, class, base).is_some_and(|levels| levels > 0) {
        let step = unit.classes[class].bases[bases::step_towards(unit, class, base, at)?];
        if step.is_hidden && !sees_into(builder, class, at) {
            let [base, class] = [step.class, class].map(|it| &unit.classes[it].name);
            return Err(Failure::invalid(
                at,
                format!("`{base}` is not a public base of `{class}`"),
            ));
        }
        class = step.class;
    }
    Ok(())
}

/// Whether the builder is in the class, in a friend of it, or in a derived class, which may name what is `protected`.
fn sees_into(builder: &Builder<'_, '_>, class: Id<Class>, at: At) -> bool {
    let unit = &*builder.unit;
    let is_inside = |scope: ScopeId| {
        let own = unit.scopes[scope].class;
        own.is_some_and(|own| bases::distance(&unit.classes, own, class).is_some())
    };
    unit.scopes.outwards(builder.scope).any(is_inside) || is_friend(unit, class, builder.scope, at)
}

/// Whether the functions of the class `user` can name a member of another class, without being derived from that.
pub fn is_open_to(unit: &Unit<'_>, member: ItemId, user: Id<Class>) -> bool {
    let befriends = |class| is_friend(unit, class, unit.classes[user].scope, 0);
    !unit.item(member).flags.is_hidden || unit.owner(member).is_some_and(befriends)
}

pub fn is_protected(unit: &Unit<'_>, member: ItemId) -> bool {
    let tokens = unit.tokens;
    let keyword = unit
        .owner(member)
        .and_then(|class| unit.classes[class].keyword);
    let first = keyword
        .and_then(|at| items::tag_head(tokens, at).body)
        .map(|open| open + 1);
    let before = std::iter::successors(first, |&at| Some(tokens.skip(at)))
        .take_while(|&at| at < unit.item(member).name_at);
    let labels = before
        .filter(|&at| tokens.text(at + 1) == ":")
        .map(|at| tokens.text(at));
    labels
        .filter(|word| matches!(*word, "public" | "protected" | "private"))
        .last()
        == Some("protected")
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
