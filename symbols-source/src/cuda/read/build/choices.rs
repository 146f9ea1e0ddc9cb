//! The conditional operator.

use super::operand::{Form, Operand};
use super::sequences::UserConversions;
use super::{
    Builder, bit_fields, construction, conversions, operators, places, sequences, upcasts,
};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Stmt};

/// Builds `test ? then : otherwise`. `test` has already been converted to `bool`.
pub fn conditional(
    builder: &mut Builder<'_, '_>,
    test: Operand,
    then: Operand,
    otherwise: Operand,
    at: At,
) -> Result<Operand> {
    let are_bits = [&then, &otherwise]
        .iter()
        .all(|it| matches!(it.form, Form::Bits(_)));
    let are_functions = then.is_function() && otherwise.is_function();
    let are_alike = then.ty.unqualified() == otherwise.ty.unqualified();
    let [then, otherwise] = [then, otherwise].map(|branch| match branch.form {
        Form::Bits(_) if are_alike => as_rvalue(branch),
        Form::Bits(_) => as_rvalue(bit_fields::promoted(builder.unit, branch)),
        _ => branch,
    });
    let then = as_base_of(builder, then, &otherwise, at)?;
    let otherwise = as_base_of(builder, otherwise, &then, at)?;
    let is_lvalue = then.is_lvalue
        && otherwise.is_lvalue
        && then.ty.unqualified() == otherwise.ty.unqualified();
    let ty = if is_lvalue {
        then.ty
            .add_qualifiers(otherwise.ty.is_const, otherwise.ty.is_volatile)
    } else {
        common_type(builder, &then, &otherwise, at)?
    };
    let mut branch = |operand: Operand| {
        if is_lvalue || ty.kind == Kind::Void || (are_functions && are_alike) {
            return Ok(operand);
        }
        conversions::convert(builder, operand, &ty, UserConversions::Implicit, at)
    };
    if let Some(known) = test.constant {
        let chosen = branch(if known.is_true() { then } else { otherwise })?;
        return Ok(Operand { ty, ..chosen });
    }
    let branches = [branch(then)?, branch(otherwise)?];
    let is_constructed = |branch: &Operand| matches!(branch.form, Form::Constructed(_));
    if branches.iter().any(is_constructed) {
        return construct_either(builder, &ty, test.expr, branches, at);
    }
    let then = places::read(builder, &branches[0], at)?;
    let otherwise = places::read(builder, &branches[1], at)?;
    let lowered = builder.unit.lower(&ty.decayed());
    let expr = test.expr.clone().select(then, otherwise, lowered);
    if is_lvalue {
        return Ok(Operand::lvalue(ty, expr).with_form(Form::Choice(test.expr, branches.into())));
    }
    let form = if are_bits {
        Form::ChosenBits
    } else if are_functions {
        Form::Function
    } else {
        Form::Plain
    };
    Ok(Operand::rvalue(ty, expr).with_form(form))
}

fn as_rvalue(bit_field: Operand) -> Operand {
    Operand::rvalue(bit_field.ty.unqualified(), bit_field.expr)
}

/// An object that an `if` makes in its place, from one branch or the other.
fn construct_either(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    test: Expr,
    [then, otherwise]: [Operand; 2],
    at: At,
) -> Result<Operand> {
    construction::in_place(builder, ty, at, |builder, place| {
        let then = construction::copy_into(builder, place.clone(), then, at)?;
        let otherwise = construction::copy_into(builder, place, otherwise, at)?;
        Ok(vec![Stmt::branch(test, then, otherwise)])
    })
}

/// Of two lvalues, one whose class is derived from the other's stands for its base.
fn as_base_of(
    builder: &mut Builder<'_, '_>,
    own: Operand,
    other: &Operand,
    at: At,
) -> Result<Operand> {
    let is_derived = upcasts::distance(builder.unit, &own.ty, &other.ty).is_some();
    match other.ty.class() {
        Some(base) if is_derived && own.is_lvalue && other.is_lvalue => {
            upcasts::to_base(builder, own, base, at)
        }
        _ => Ok(own),
    }
}

fn common_type(
    builder: &mut Builder<'_, '_>,
    then: &Operand,
    otherwise: &Operand,
    at: At,
) -> Result<Type> {
    let a = then.ty.decayed();
    let b = otherwise.ty.decayed();
    if a == b {
        return Ok(a);
    }
    if let Some(number) = common_number(builder.unit, &a, &b) {
        return Ok(number);
    }
    let to_second = sequences::find(builder, then, &b, UserConversions::Implicit, at)?;
    let to_first = sequences::find(builder, otherwise, &a, UserConversions::Implicit, at)?;
    let common = match (to_second, to_first) {
        (Some(_), None) => Some(b),
        (None, Some(_)) => Some(a),
        // The built-in operator takes whatever converts to numbers.
        (None, None) if a.class().or(b.class()).is_some() => {
            let a = conversions::scalar(&mut builder.unevaluated(), then.clone(), at)?.ty;
            let b = conversions::scalar(&mut builder.unevaluated(), otherwise.clone(), at)?.ty;
            common_number(builder.unit, &a, &b)
        }
        _ => None,
    };
    common.ok_or_else(|| operators::no_operator(builder.unit, "?:", &[then, otherwise], at))
}

fn common_number(unit: &Unit<'_>, a: &Type, b: &Type) -> Option<Type> {
    Some(unit.arithmetic(a)?.common_with(unit.arithmetic(b)?).into())
}
