//! Explicit casts, in any of C++'s spellings.

use super::initializers::Initializer;
use super::operand::{Form, Operand};
use super::routes::Custom;
use super::{Builder, construction, conversions, places, routes, upcasts};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr};

/// What a cast makes of the operand. Only `reinterprets` keeps its bytes where a conversion would do too.
pub fn cast(
    builder: &mut Builder<'_, '_>,
    operand: Operand,
    to: &Type,
    reinterprets: bool,
    at: At,
) -> Result<Operand> {
    if to.is_reference() {
        return to_reference(builder, operand, to, reinterprets, at);
    }
    let unit = &*builder.unit;
    let from = operand.ty.decayed();
    let from_pointer = matches!(from.kind, Kind::Pointer(_) | Kind::Null);
    let is_integer = |ty: &Type| unit.stored(ty).is_some_and(Number::is_integer);
    match &to.kind {
        Kind::Void => Ok(Operand::rvalue(
            Kind::Void,
            discarded(&operand).cast(tree::Kind::Void),
        )),
        Kind::Class(_) => {
            construction::temporary(builder, &to.bare(), Initializer::Direct(vec![operand]), at)
        }
        _ if unit.stored(to).is_some()
            && (unit.stored(&from).is_some() || (from_pointer && is_integer(to))) =>
        {
            Ok(conversions::to_number(unit, operand, &to.bare()))
        }
        // A bare 0 could not be followed, or added to.
        Kind::Pointer(_) if operand.is_null() => Ok(Operand::rvalue(
            to.bare(),
            Expr::int(0).cast(unit.lower(&to.bare())),
        )),
        Kind::Pointer(_) if from_pointer || is_integer(&from) => {
            if !reinterprets && let Some(related) = upcasts::pointer(builder, &operand, to, at)? {
                return Ok(related);
            }
            let value = places::read(builder, &operand, at)?;
            Ok(Operand::rvalue(
                to.bare(),
                value.cast(builder.unit.lower(&to.bare())),
            ))
        }
        _ => conversions::convert(builder, operand, to, Custom::Explicit, at),
    }
}

/// The tree of an operand whose value is not used.
pub fn discarded(operand: &Operand) -> Expr {
    match operand.form {
        Form::Texture(_) | Form::State(_) | Form::List(_) | Form::Overloads(_) => Expr::int(0),
        _ => operand.value(),
    }
}

fn to_reference(
    builder: &mut Builder<'_, '_>,
    mut operand: Operand,
    to: &Type,
    reinterprets: bool,
    at: At,
) -> Result<Operand> {
    let target = to.referred();
    if target.is_function() {
        let pointer = cast(builder, operand, &target.pointer(), reinterprets, at)?;
        return Ok(pointer.with(Form::Function));
    }
    if operand.is_function() {
        operand = operand.with(Form::Plain);
    }
    let is_related = operand.ty.bare() == target.bare();
    if !reinterprets && upcasts::distance(builder.unit, target, &operand.ty).is_some() {
        return Ok(Operand::returned(
            to,
            upcasts::to_derived(builder, &operand, target, at)?,
        ));
    }
    if let Some(base) = target.class().filter(|_| !reinterprets)
        && upcasts::distance(builder.unit, &operand.ty, target).is_some()
    {
        operand = upcasts::to_base(builder, operand, base, at)?;
    } else if !reinterprets
        && !is_related
        && routes::find(builder, &operand, to, Custom::Explicit, at)?.is_some()
    {
        operand = conversions::convert(builder, operand, to, Custom::Explicit, at)?;
    }
    if operand.is_lvalue && operand.ty.reference(false) == *to {
        return Ok(operand);
    }
    let address = places::address(builder, &operand, at)?;
    Ok(Operand::returned(
        to,
        address.cast(builder.unit.lower(&target.pointer())),
    ))
}
