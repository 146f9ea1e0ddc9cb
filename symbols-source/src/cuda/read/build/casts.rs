//! Explicit casts, in any of C++'s spellings.

use super::initializers::Initializer;
use super::operand::{Form, Operand};
use super::sequences::UserConversions;
use super::{Builder, construction, conversions, places, sequences, upcasts};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr};

/// What a cast does where it could either convert its operand or keep its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CastKind {
    /// `static_cast`, `(T)x` or `T(x)`. A pointer or a reference is moved between a class and its base.
    Convert,
    /// `reinterpret_cast` or `const_cast`. An address stays as it is.
    Reinterpret,
}

pub fn cast(
    builder: &mut Builder<'_, '_>,
    operand: Operand,
    to: &Type,
    kind: CastKind,
    at: At,
) -> Result<Operand> {
    if to.is_reference() {
        return to_reference(builder, operand, to, kind, at);
    }
    let unit = &*builder.unit;
    let from = operand.ty.decayed();
    let from_pointer = matches!(from.kind, Kind::Pointer(_) | Kind::Null);
    let is_integer = |ty: &Type| unit.stored_number(ty).is_some_and(Number::is_integer);
    match &to.kind {
        Kind::Void => Ok(Operand::rvalue(
            Kind::Void,
            discarded(&operand).cast(tree::Kind::Void),
        )),
        Kind::Class(_) => construction::temporary(
            builder,
            &to.unqualified(),
            Initializer::Direct(vec![operand]),
            at,
        ),
        _ if unit.stored_number(to).is_some()
            && (unit.stored_number(&from).is_some() || (from_pointer && is_integer(to))) =>
        {
            Ok(conversions::to_number(unit, operand, &to.unqualified()))
        }
        // A bare 0 could not be followed, or added to.
        Kind::Pointer(_) if operand.is_null() => Ok(Operand::rvalue(
            to.unqualified(),
            Expr::int(0).cast(unit.lower(&to.unqualified())),
        )),
        Kind::Pointer(_) if from_pointer || is_integer(&from) => {
            if kind == CastKind::Convert
                && let Some(related) = upcasts::pointer(builder, &operand, to, at)?
            {
                return Ok(related);
            }
            let value = places::read(builder, &operand, at)?;
            Ok(Operand::rvalue(
                to.unqualified(),
                value.cast(builder.unit.lower(&to.unqualified())),
            ))
        }
        _ => conversions::convert(builder, operand, to, UserConversions::Explicit, at),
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
    kind: CastKind,
    at: At,
) -> Result<Operand> {
    let target = to.referred();
    if target.is_function() {
        let pointer = cast(builder, operand, &target.pointer(), kind, at)?;
        return Ok(pointer.with_form(Form::Function));
    }
    if operand.is_function() {
        operand = operand.with_form(Form::Plain);
    }
    if kind == CastKind::Convert {
        if upcasts::distance(builder.unit, target, &operand.ty).is_some() {
            let derived = upcasts::to_derived(builder, &operand, target, at)?;
            return Ok(Operand::returned(to, derived));
        }
        if let Some(base) = target.class()
            && upcasts::distance(builder.unit, &operand.ty, target).is_some()
        {
            operand = upcasts::to_base(builder, operand, base, at)?;
        } else if operand.ty.unqualified() != target.unqualified()
            && sequences::find(builder, &operand, to, UserConversions::Explicit, at)?.is_some()
        {
            operand = conversions::convert(builder, operand, to, UserConversions::Explicit, at)?;
        }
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
