//! Carries out implicit conversions.

use super::initializers::Initializer;
use super::operand::{Form, Operand};
use super::overloads::Call;
use super::sequences::{Rank, UserConversions};
use super::{
    Builder, bit_fields, calls, construction, destruction, function_pointers, overloads, places,
    sequences, upcasts,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, access, constants};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::text::names::n;

/// Gives the operand the type `to`. For a reference, the result is what it is to refer to.
pub fn convert(
    builder: &mut Builder<'_, '_>,
    mut operand: Operand,
    to: &Type,
    user_conversions: UserConversions,
    at: At,
) -> Result<Operand> {
    let target = to.referred().unqualified();
    if operand.is_list() {
        return construction::temporary(builder, &target, Initializer::Copy(operand), at);
    }
    if let Some(function) = function_pointers::converted(builder, &operand, &target, at)? {
        operand = function_pointers::address_of(builder, function, at)?;
    }
    let sequence = sequences::find(builder, &operand, to, user_conversions, at)?;
    let failure = |problem: &str| {
        let from = describe(builder.unit, &operand.ty);
        let to = describe(builder.unit, to);
        Failure::invalid(at, format!("{problem} `{from}` to `{to}`"))
    };
    let Some(sequence) = sequence else {
        return Err(failure("cannot convert"));
    };
    if sequence.rank == Rank::UserDefined {
        let function = sequence
            .through
            .ok_or_else(|| failure("there is more than one way to convert"))?;
        let made = match target.class() {
            Some(class) => construction::by_function(builder, class, function, vec![operand], at)?,
            None => calls::invoke(builder, function, vec![operand], at)?,
        };
        return convert(builder, made, to, UserConversions::None, at);
    }
    // Compilers convert a function pointer to `void *` as an extension, but not under SFINAE.
    let is_to_void = target.target().is_some_and(|it| it.kind == Kind::Void);
    if is_to_void
        && operand.ty.pointed_function().is_some()
        && access::is_in_sfinae_context(builder)
    {
        return Err(failure("cannot convert"));
    }
    standard(builder, operand, to, at)
}

/// Carries out a standard conversion that is known to exist.
fn standard(
    builder: &mut Builder<'_, '_>,
    mut operand: Operand,
    to: &Type,
    at: At,
) -> Result<Operand> {
    let target = to.referred().unqualified();
    let [own, wanted] = [&operand.ty, &target].map(|ty| ty.target().unwrap_or(ty));
    access::check_base(builder, own, wanted, at)?;
    if let Some(base) = target.class()
        && operand.ty.class().is_some()
    {
        operand = upcasts::to_base(builder, operand, base, at)?;
    }
    if let Some(related) = upcasts::pointer(builder, &operand, &target, at)? {
        return Ok(related);
    }
    let is_same = operand.own_type().unqualified() == target;
    if is_same && to.is_reference() {
        return Ok(operand);
    }
    if operand.ty.unqualified() == target && target.pointed_function().is_some() {
        let expr = places::read(builder, &operand, at)?;
        return Ok(Operand::folded(target, operand.constant, expr));
    }
    if target.class().is_some() && !matches!(operand.form, Form::Texture(_)) {
        return construction::temporary(builder, &target, Initializer::Copy(operand), at);
    }
    if is_same && matches!(operand.form, Form::Texture(_)) {
        return Ok(operand);
    }
    if builder.unit.stored_number(&target).is_some() {
        return Ok(to_number(builder.unit, operand, &target));
    }
    let is_null = operand.is_null() && operand.constant.is_some();
    let expr = if is_null {
        Expr::zero(&builder.unit.lower(&target))
    } else {
        places::read(builder, &operand, at)?
    };
    Ok(Operand::rvalue(target, expr))
}

/// The tree that initialises something of the type `to`, such as a reference or a function's result.
pub fn initial_value(
    builder: &mut Builder<'_, '_>,
    operand: Operand,
    to: &Type,
    at: At,
) -> Result<Expr> {
    let converted = convert(builder, operand, to, UserConversions::Implicit, at)?;
    if to.is_reference() {
        places::address(builder, &converted, at)
    } else {
        destruction::taken_over(builder, &converted, at)
    }
}

/// Converts a number, an enumeration or a pointer to the number or the enumeration `to`.
pub fn to_number(unit: &Unit<'_>, operand: Operand, to: &Type) -> Operand {
    let from = unit.stored_number(&operand.ty);
    let number = unit.stored_number(to).unwrap_or(Number::Int);
    let constant = operand.constant.and_then(|value| match number {
        Number::Bool => Operand::truth(value.is_true()).constant,
        _ => value.convert(number.scalar()),
    });
    let lowered = unit.lower(&to.unqualified());
    let value = operand.value();
    let expr = if from.is_some() && unit.lower(&operand.ty.unqualified()) == lowered {
        value
    } else if number == Number::Bool {
        value.compare(n::NE, Expr::int(0))
    } else if from.is_some_and(|from| saturates(from, number)) {
        saturated(value, number)
    } else {
        value.cast(lowered)
    };
    Operand::folded(to.clone(), constant, expr)
}

/// Whether a conversion must saturate. NVIDIA's GPUs give the nearest integer for a real number that does not fit,
/// and programs rely on that.
pub fn saturates(from: Number, to: Number) -> bool {
    !from.is_integer() && to.is_integer() && to != Number::Bool
}

/// A narrow type is reached through one of 32 bits, as on the GPU.
fn saturated(real: Expr, to: Number) -> Expr {
    if to >= Number::Int {
        return Expr::new(ExprKind::Saturate, vec![real], to.scalar());
    }
    let wide = if to.scalar().is_unsigned() {
        Number::UInt
    } else {
        Number::Int
    };
    saturated(real, wide).cast(to.scalar())
}

/// The operand as a constant, if it is a number or converts to one, and the interpreter can work that out.
pub fn try_evaluate(builder: &mut Builder<'_, '_>, operand: Operand, at: At) -> Result<Operand> {
    if operand.constant.is_some() {
        return Ok(operand);
    }
    let number = scalar(builder, operand.clone(), at)?;
    if number.ty.is_volatile {
        return Ok(operand);
    }
    let Some(stored) = builder.unit.stored_number(&number.ty) else {
        return Ok(operand);
    };
    let mut value = constants::number(builder.unit, &number.value(), at)?;
    if stored == Number::Bool {
        value = value.and_then(|value| Operand::truth(value.is_true()).constant);
    }
    match value.and_then(|value| value.convert(stored.scalar())) {
        Some(value) => Ok(Operand::known(number.ty.unqualified(), value)),
        None => Ok(operand),
    }
}

/// The operand as a condition. Its tree may still be any integer.
pub fn truth(builder: &mut Builder<'_, '_>, operand: Operand, at: At) -> Result<Operand> {
    let number = builder.unit.arithmetic(&operand.ty);
    if number.is_some_and(Number::is_integer) && operand.constant.is_none() {
        return Ok(Operand::rvalue(Number::Bool, operand.expr));
    }
    if operand.ty.kind == Kind::Null {
        return Ok(Operand::truth(false));
    }
    convert(
        builder,
        operand,
        &Number::Bool.into(),
        UserConversions::Explicit,
        at,
    )
}

/// What a built-in operator sees of the operand: a class goes through its conversion function.
pub fn scalar(builder: &mut Builder<'_, '_>, operand: Operand, at: At) -> Result<Operand> {
    let functions =
        sequences::conversion_functions(builder.unit, &operand.ty, UserConversions::Implicit, at)?;
    let call = Call::new(at, std::slice::from_ref(&operand));
    match overloads::choose(builder, &functions, call)? {
        Some(candidate) => calls::invoke(builder, candidate.function, vec![operand], at),
        None => Ok(bit_fields::promoted(builder.unit, operand)),
    }
}
