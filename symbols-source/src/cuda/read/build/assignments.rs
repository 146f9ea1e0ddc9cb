//! Assignments, `++` and `--`. C++ evaluates the right side of an assignment first, and gives an lvalue.

use super::operand::{Form, Operand};
use super::sequences::UserConversions;
use super::special_members::Operation;
use super::{
    Builder, bit_fields, calls, conversions, copying, operators, overloaded_operators, places,
    special_members,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::layouts;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::syntax::Id;
use crate::text::names::n;

pub fn assign<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operands: [Operand; 2],
    at: At,
) -> Result<Operand> {
    if symbol == "="
        && let Some(class) = operands[0].ty.class()
    {
        return assign_object(builder, class, operands, at);
    }
    if let Some(result) = overloaded_operators::call(builder, symbol, &operands, at)? {
        return Ok(result);
    }
    let [left, right] = operands;
    let bit_field = match &left.form {
        Form::Bits(field) if !left.ty.is_const => Some(field),
        _ => None,
    };
    if symbol != "=" {
        let arithmetic = symbol.strip_suffix('=');
        return match bit_field {
            Some(field) => bit_fields::assign(builder, &left.ty, field, arithmetic, right, at),
            None => compound(builder, symbol, left, right, at),
        };
    }
    let ty = left.ty.unqualified();
    let right = conversions::convert(builder, right, &ty, UserConversions::Implicit, at)?;
    if let Some(field) = bit_field {
        return bit_fields::assign(builder, &left.ty, field, None, right, at);
    }
    let value = places::read(builder, &right, at)?;
    update(builder, "=", ExprKind::Assign(None), left, Some(value), at)
}

/// A built-in compound assignment, such as `+=`.
fn compound<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    left: Operand,
    right: Operand,
    at: At,
) -> Result<Operand> {
    let arithmetic = &symbol[..symbol.len() - 1];
    let name = operators::name_of(arithmetic);
    let right = conversions::scalar(builder, right, at)?;
    if operators::result_type(builder.unit, name, &left, &right, at)?.is_none()
        || left.ty.is_user_defined()
    {
        return Err(operators::no_operator(
            builder.unit,
            symbol,
            &[&left, &right],
            at,
        ));
    }
    let numbers = right.ty.number().zip(left.ty.number());
    let saturates = numbers.is_some_and(|(from, to)| conversions::saturates(from, to));
    // A pass may have to clamp the count. Nothing that is shifted has fewer than 32 bits.
    let may_clamp = matches!(name, n::SHL | n::SHR) && !right.value().is_known_below(32);
    if left.is_lvalue && (saturates || may_clamp) {
        return assign_in_two_steps(builder, arithmetic, left, right, at);
    }
    let value = places::read(builder, &right, at)?;
    let kind = ExprKind::Assign(Some(name));
    update(builder, symbol, kind, left, Some(value), at)
}

fn assign_object(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    operands: [Operand; 2],
    at: At,
) -> Result<Operand> {
    let body = layouts::body(builder.unit, class, at)?;
    let is_sfinae_probe = special_members::is_sfinae_probe(builder);
    if let Some(function) = copying::own_assignment(builder, class, &operands, at)? {
        // An assignment for the host, which overloading does not see, may take the operand better than a deleted one.
        let id = builder.unit.functions[function].item;
        let has_rival = is_sfinae_probe
            && builder.unit.item(id).flags.is_deleted
            && copying::copied_type(builder.unit, class, id).is_some();
        if !has_rival {
            return calls::invoke(builder, function, operands.into(), at);
        }
    }
    let [mut left, mut right] = operands;
    if right.ty.class() != Some(class) {
        let reference = left.ty.unqualified().with_const().reference(false);
        right = conversions::convert(builder, right, &reference, UserConversions::Implicit, at)?;
    }
    if is_sfinae_probe {
        let operation = Operation::Assign {
            to: &left.ty,
            from: &right,
        };
        special_members::check(builder, class, operation, at)?;
        return Ok(Operand::lvalue(left.ty, Expr::unevaluated()));
    }
    // Unlike a number, an object that is no lvalue can be assigned.
    if !left.is_lvalue {
        let address = places::address(builder, &left, at)?;
        left = Operand::lvalue(left.ty, address.dereference());
    }
    if body.has_inner_copying {
        return copying::assign_members(builder, class, left, right, at);
    }
    // It may be a base, whose one byte belongs to another part of the object.
    if body.is_empty {
        return Ok(left.after_object(&right));
    }
    let mut value = places::read(builder, &right, at)?;
    // Compilers for C evaluate the right side first only for numbers, pointers and vectors.
    if builder.unit.classes[class].is_vector || !places::is_order_seen(&left.expr, &value) {
        return update(builder, "=", ExprKind::Assign(None), left, Some(value), at);
    }
    let first = places::evaluate_early(builder, &mut value, &left.ty, at)?;
    Ok(update(builder, "=", ExprKind::Assign(None), left, Some(value), at)?.after(first))
}

/// Builds `a += b` as `a = a + b`, with each side evaluated once and the right one first.
fn assign_in_two_steps<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    mut left: Operand,
    right: Operand,
    at: At,
) -> Result<Operand> {
    let ty = right.ty.unqualified();
    let mut value = places::read(builder, &right, at)?;
    let mut first = Vec::new();
    if left.expr.has_effect || value.has_effect {
        first.push(places::evaluate_early(builder, &mut value, &ty, at)?);
    }
    if left.expr.has_effect {
        let mut address = places::address(builder, &left, at)?;
        let pointer = left.ty.pointer();
        first.push(places::evaluate_early(builder, &mut address, &pointer, at)?);
        left = Operand::lvalue(left.ty, address.dereference());
    }
    let right = Operand::rvalue(ty, value);
    let result = operators::binary(builder, symbol, [left.clone(), right], at)?;
    let assigned = assign(builder, "=", [left, result], at)?;
    Ok(assigned.after_all(first))
}

/// Changes `target` by an expression of this kind. An assignment also has a value.
pub fn update(
    builder: &mut Builder<'_, '_>,
    symbol: &str,
    kind: ExprKind,
    target: Operand,
    value: Option<Expr>,
    at: At,
) -> Result<Operand> {
    let ty = target.ty.clone();
    if matches!(target.form, Form::ChosenBits) {
        return Err(Failure::refused(
            at,
            "an assignment to a `?:` of bit-fields",
        ));
    }
    if !target.is_lvalue || ty.is_const || ty.is_array() {
        return Err(Failure::invalid(
            at,
            format!("this `{}` cannot be changed", describe(builder.unit, &ty)),
        ));
    }
    if symbol != "=" && ty.number().is_none() && !operators::can_step(builder.unit, &ty, at)? {
        return Err(operators::no_operator(builder.unit, symbol, &[&target], at));
    }
    let mut operands = vec![places::place(builder, &target, at)?];
    operands.extend(value);
    let expr = Expr::new(kind, operands, builder.unit.lower(&ty.unqualified())).located(at);
    Ok(Operand::lvalue(ty, expr).with_form(Form::Updated(target.into())))
}
