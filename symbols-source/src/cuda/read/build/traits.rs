//! What `<type_traits>` must ask the compiler, as calls such as `__type_is_enum<T>()`.

use super::operand::Operand;
use super::upcasts;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::types::{Argument, Kind};
use crate::cuda::read::unit::{Unit, layouts};
use crate::cuda::tree::Expr;

const PREFIX: &str = "__type_";

pub fn is_question(name: &str) -> bool {
    name.starts_with(PREFIX)
}

pub fn answer(unit: &mut Unit<'_>, named: &Named<'_>) -> Result<Operand> {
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
        "is_trivially_copyable" => {
            let body = layouts::body_if_defined(unit, ty, at)?;
            let has_own_code = body.is_some_and(|it| it.has_own_copying || it.needs_destruction);
            !has_own_code && !ty.is_reference() && !matches!(ty.kind, Kind::Void)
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
