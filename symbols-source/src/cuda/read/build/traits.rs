//! What `<type_traits>` must ask the compiler, as calls such as `__type_is_enum<T>()`.

use super::operand::Operand;
use super::overloads::Call;
use super::sequences::UserConversions;
use super::{Builder, copying, overloads, special_members, upcasts};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{bases, classes, layouts};
use crate::cuda::skim::items::{CONSTRUCTOR, CONVERSION};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;

const PREFIX: &str = "__type_";

pub fn is_question(name: &str) -> bool {
    name.starts_with(PREFIX)
}

pub fn answer(builder: &mut Builder<'_, '_>, named: &Named<'_>) -> Result<Operand> {
    let unit = &mut *builder.unit;
    let Named { at, name, .. } = *named;
    let invalid = || Failure::invalid(at, format!("`{name}` does not apply to this"));
    let mut arguments = named.arguments.iter().flatten();
    let ty = arguments.find_map(Argument::as_type).ok_or_else(invalid)?;
    let keyword = ty.class().and_then(|class| unit.classes[class].keyword);
    let is_union = keyword.is_some_and(|at| unit.tokens.text(at) == "union");
    Ok(Operand::truth(match &name[PREFIX.len()..] {
        "is_enum" => matches!(ty.kind, Kind::Enum(_)),
        "is_union" => is_union,
        "is_class" => ty.class().is_some() && !is_union,
        "is_empty" => {
            let body = layouts::body_if_defined(unit, ty, at)?;
            body.is_some_and(|it| it.is_empty) && !is_union && !ty.is_array()
        }
        "is_function" => ty.is_function(),
        "is_trivially_copyable" => special_members::is_trivially_copyable(unit, ty, at)?,
        // The last argument is what device code can do. A no is only passed on if the host's functions cannot change it.
        question @ ("converts" | "assigns") => {
            let from = arguments.find_map(Argument::as_type).ok_or_else(invalid)?;
            let is_valid = arguments.next().and_then(Argument::integer) == Some(1);
            if !is_valid {
                check_host_functions(builder, ty, from, question == "assigns", at)?;
            }
            is_valid
        }
        "is_base_of" => {
            let derived = arguments.find_map(Argument::as_type).ok_or_else(invalid)?;
            upcasts::distance(unit, derived, ty).is_some()
        }
        "underlying" => {
            let number = unit.underlying(ty).ok_or_else(invalid)?;
            return Ok(Operand::rvalue(number, Expr::unevaluated()));
        }
        _ => return Err(invalid()),
    }))
}

/// Refuses a question that a function for the host could decide, since overloading does not see those.
fn check_host_functions(
    builder: &mut Builder<'_, '_>,
    to: &Type,
    from: &Type,
    assigns: bool,
    at: At,
) -> Result<()> {
    if to.referred().unqualified() == from.referred().unqualified() || from.kind == Kind::Void {
        return Ok(());
    }
    let value = Operand::returned(&from.reference(true), Expr::unevaluated());
    let target = Operand::returned(&to.reference(true), Expr::unevaluated());
    let mut searches = vec![
        (to, CONSTRUCTOR, vec![value.clone()]),
        (from, CONVERSION, vec![value.clone()]),
    ];
    if assigns {
        searches.push((to, "=", vec![target, value]));
    }
    for (ty, name, operands) in searches {
        let is_defined = |&class: &_| classes::open(builder.unit, class, at).is_ok();
        let Some(class) = ty.referred().class().filter(is_defined) else {
            continue;
        };
        let mut owners = bases::ancestors(&builder.unit.classes, class);
        owners.retain(|&(_, levels)| levels == 0 || name == CONVERSION);
        for (owner, _) in owners {
            for id in special_members::declared(builder.unit, owner, name) {
                let item = builder.unit.item(id);
                let copies = copying::copied_type(builder.unit, owner, id).is_some();
                if builder.unit.is_for_device(id)
                    || item.flags.is_defaulted
                    || item.flags.is_explicit
                    || copies
                {
                    continue;
                }
                let user_conversions = if name == "=" {
                    UserConversions::Implicit
                } else {
                    UserConversions::None
                };
                let call = Call {
                    user_conversions,
                    ..Call::new(at, &operands)
                };
                if matches!(overloads::candidate(builder, id, call), Ok(Some(_))) {
                    return Err(Failure::refused(
                        item.name_at,
                        "a trait that depends on a conversion or an assignment for the host",
                    ));
                }
            }
        }
    }
    Ok(())
}
