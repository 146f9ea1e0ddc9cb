//! `std::min`, `std::max` and `std::clamp`, which give a reference to one of their operands.
//!
//! A function could not return that if the operands are in different address spaces, as in `std::min(out[i], 3)`. So a
//! call is built as a conditional, which needs one address for both only where its own address is taken:
//!
//! ```text
//! std::min(out[i], 3)        (three = 3, is_less = three < out[i], is_less ? three : out[i])
//! ```

use super::operand::{Form, Operand};
use super::{Builder, choices, conversions, operators, places};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::types::Number;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::Id;

/// The function's name, if it is one of these. CUDA's own `min` and `max` are no templates.
pub fn name_of<'a>(unit: &Unit<'a>, function: Id<Function>) -> Option<&'a str> {
    let item = unit.item_of(function);
    let is_one = matches!(item.name, "min" | "max" | "clamp")
        && item.template_head.is_some()
        && unit.tokens.is_built_in(item.name_at);
    is_one.then_some(item.name)
}

/// Builds the call of the function with this name. The operands all have one type.
pub fn call(
    builder: &mut Builder<'_, '_>,
    name: &str,
    operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let ty = operands[0].ty.with_const();
    if builder.mode.is_unevaluated {
        return Ok(Operand::lvalue(ty, Expr::unevaluated()));
    }
    let are_known = operands.iter().all(|operand| operand.constant.is_some());
    let mut first = Vec::new();
    let mut held = Vec::new();
    for operand in operands {
        held.push(if are_known {
            operand
        } else {
            hold(builder, operand, &mut first, at)?
        });
    }
    // This builds `a < b ? then : otherwise`.
    let mut choose = |[a, b]: [&Operand; 2], then: &Operand, otherwise: &Operand| {
        let is_less = operators::binary(builder, "<", [a.clone(), b.clone()], at)?;
        let mut test = conversions::truth(builder, is_less, at)?;
        if test.constant.is_none() {
            let bool = Number::Bool.into();
            first.push(places::evaluate_early(builder, &mut test.expr, &bool, at)?);
        }
        choices::conditional(builder, test, then.clone(), otherwise.clone(), at)
    };
    let chosen = match (name, &held[..]) {
        ("min", [a, b]) => choose([b, a], b, a)?,
        ("max", [a, b]) => choose([a, b], b, a)?,
        (_, [value, low, high]) => {
            let at_most_high = choose([high, value], high, value)?;
            choose([value, low], low, &at_most_high)?
        }
        _ => return Err(Failure::invalid(at, "an argument is missing")),
    };
    let chosen = Operand { ty, ..chosen };
    Ok(chosen.after_all(first))
}

/// A constant lvalue for the operand that can be named many times, once `first` has been evaluated.
fn hold(
    builder: &mut Builder<'_, '_>,
    operand: Operand,
    first: &mut Vec<Expr>,
    at: At,
) -> Result<Operand> {
    let ty = operand.ty.with_const();
    match &operand.form {
        Form::After(before, rest) => {
            first.push(before.clone());
            hold(builder, Operand::clone(rest), first, at)
        }
        _ if operand.is_lvalue && !operand.expr.has_effect => Ok(Operand { ty, ..operand }),
        _ if operand.is_temporary() && ty.class().is_none() => {
            let mut value = operand.value();
            first.push(places::evaluate_early(builder, &mut value, &ty, at)?);
            Ok(Operand::lvalue(ty, value))
        }
        _ => {
            let mut address = places::address(builder, &operand, at)?;
            let pointer = ty.pointer();
            first.push(places::evaluate_early(builder, &mut address, &pointer, at)?);
            Ok(Operand::lvalue(ty, address.dereference()))
        }
    }
}
