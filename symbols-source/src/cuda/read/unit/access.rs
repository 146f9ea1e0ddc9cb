//! Access control: whether a `private` or `protected` member can be named.
//!
//! A program that nvcc accepts names one from outside only for SFINAE: in a template's signature or arguments, where the
//! error removes that template from overload resolution. So access is checked there, and nowhere else.

use super::classes::Class;
use super::scopes::{ItemId, ScopeId};
use super::types::Type;
use super::{Unit, bases};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::Builder;
use crate::cuda::skim::items::{self, TagHead};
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
    match all.find(|&id| unit.item(id).name == name) {
        Some(member) => check(builder, member, at),
        None => Ok(()),
    }
}

/// Whether the builder is in a template's signature or arguments.
pub fn is_in_sfinae_context(builder: &Builder<'_, '_>) -> bool {
    builder.frame.function.is_none() && builder.unit.scopes[builder.scope].is_in_template
}

pub fn check(builder: &Builder<'_, '_>, member: ItemId, at: At) -> Result<()> {
    let unit = &*builder.unit;
    if !is_in_sfinae_context(builder) {
        return Ok(());
    }
    let Some(class) = unit.owner(member) else {
        return Ok(());
    };
    let item = unit.item(member);
    if !item.flags.is_non_public || sees_into(builder, class, at) {
        return Ok(());
    }
    let class = &unit.classes[class].name;
    let message = format!("`{}` is not a public member of `{class}`", item.name);
    Err(Failure::invalid(at, message))
}

/// Checks the conversion of an object to a base of it. It passes if the two types are not related so.
pub fn check_base(builder: &Builder<'_, '_>, derived: &Type, base: &Type, at: At) -> Result<()> {
    let unit = &*builder.unit;
    if !is_in_sfinae_context(builder) {
        return Ok(());
    }
    let (Some(mut class), Some(base)) = (derived.class(), base.class()) else {
        return Ok(());
    };
    while bases::distance(&unit.classes, class, base).is_some_and(|levels| levels > 0) {
        let step = unit.classes[class].bases[bases::step_towards(unit, class, base, at)?];
        if step.is_non_public && !sees_into(builder, class, at) {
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
    !unit.item(member).flags.is_non_public || unit.owner(member).is_some_and(befriends)
}

/// Whether the last access label in front of a member is `protected:`.
pub fn is_protected(unit: &Unit<'_>, member: ItemId) -> bool {
    let tokens = unit.tokens;
    let head = unit.owner(member).and_then(|class| head_of(unit, class));
    let Some(open) = head.and_then(|head| head.body) else {
        return false;
    };
    let mut is_protected = false;
    let mut at = open + 1;
    while at < unit.item(member).name_at {
        if let [label @ ("public" | "protected" | "private"), ":"] =
            [tokens.text(at), tokens.text(at + 1)]
        {
            is_protected = label == "protected";
        }
        at = tokens.skip(at);
    }
    is_protected
}

fn head_of(unit: &Unit<'_>, class: Id<Class>) -> Option<TagHead> {
    let keyword = unit.classes[class].keyword?;
    Some(items::tag_head(unit.tokens, keyword))
}

/// Whether a `friend` declaration of the class has the name of a class around `scope`, or that of the template at `at`.
fn is_friend(unit: &Unit<'_>, class: Id<Class>, scope: ScopeId, at: At) -> bool {
    let tokens = unit.tokens;
    let mut names = Vec::new();
    for outer in unit.scopes.outwards(scope) {
        if let Some(outer_class) = unit.scopes[outer].class
            && let Some(head) = head_of(unit, outer_class)
            && let Some(name_at) = head.name
        {
            names.push(tokens.text(name_at));
        }
    }
    // The template that `at` is in is the last whose head starts before it.
    let all_items = (0..unit.scopes.item_count()).map(|index| unit.item(Id::new(index)));
    let earlier_templates =
        all_items.filter(|item| item.template_head.is_some_and(|head| head < at));
    if let Some(template) = earlier_templates.max_by_key(|item| item.template_head) {
        names.push(template.name);
    }
    let Some(open) = head_of(unit, class).and_then(|head| head.body) else {
        return false;
    };
    let friends = (open..tokens.skip(open)).filter(|&at| tokens.text(at) == "friend");
    let mut declared = friends.flat_map(|at| at..tokens.find(at, &["(", ";"]));
    declared.any(|at| names.contains(&tokens.text(at)))
}
