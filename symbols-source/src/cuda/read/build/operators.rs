//! What each unary and binary operator gives. C's arithmetic is C++'s, so a built-in one stays as it is.

use super::operand::{Form, Operand};
use super::{
    Builder, assignments, bit_fields, casts, construction, conversions, function_pointers,
    overloaded_operators, places, upcasts,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::describe::describe_operand;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, classes, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::syntax::Value;
use crate::text::names::{Name, n};

/// The name of a unary or a binary operator. Any other text has the empty name.
pub fn name_of(symbol: &str) -> Name {
    match symbol.as_bytes() {
        b"||" => n::OR,
        b"&&" => n::AND,
        b"==" => n::EQ,
        b"!=" => n::NE,
        b"<=" => n::LE,
        b">=" => n::GE,
        b"<<" => n::SHL,
        b">>" => n::SHR,
        b"++" => n::INCREMENT,
        b"--" => n::DECREMENT,
        &[character] => Name::punctuator(character),
        _ => n::EMPTY,
    }
}

pub fn no_operator(unit: &Unit<'_>, symbol: &str, operands: &[&Operand], at: At) -> Failure {
    let types: Vec<_> = operands
        .iter()
        .map(|operand| describe_operand(unit, operand))
        .collect();
    Failure::invalid(
        at,
        format!(
            "there is no operator `{symbol}` for `{}`",
            types.join("` and `")
        ),
    )
}

pub fn binary<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operands: [Operand; 2],
    at: At,
) -> Result<Operand> {
    if let Some(result) = overloaded_operators::call(builder, symbol, &operands, at)? {
        return Ok(result);
    }
    let [left, right] = operands;
    let name = name_of(symbol);
    if name == n::COMMA {
        return comma(builder, left, right, at);
    }
    let is_logical = matches!(name, n::AND | n::OR);
    let prepare = if is_logical {
        conversions::truth
    } else {
        conversions::scalar
    };
    let left = prepare(builder, left, at)?;
    let right = prepare(builder, right, at)?;
    let known = left.constant.map(Value::is_true);
    if matches!((name, known), (n::OR, Some(true)) | (n::AND, Some(false))) {
        return Ok(Operand::truth(name == n::OR));
    }
    // A pointer to a derived class is compared as one to its base.
    let left = upwards(builder, left, &right, at)?;
    let right = upwards(builder, right, &left, at)?;
    let Some(ty) = result_type(builder.unit, name, &left, &right, at)? else {
        return Err(no_operator(builder.unit, symbol, &[&left, &right], at));
    };
    let constant = left
        .constant
        .zip(right.constant)
        .and_then(|(a, b)| folded(a, name, b)?.convert(ty.number()?.scalar()));
    let left = places::read(builder, &left, at)?;
    let right = places::read(builder, &right, at)?;
    let expr = left
        .binary(name, right, builder.unit.lower(&ty))
        .located(at);
    Ok(Operand::folded(ty, constant, expr))
}

/// Folds an operator on constants. A shift's count is clamped, as `passes::numbers` does for one that is no constant.
fn folded(left: Value, operator: Name, right: Value) -> Option<Value> {
    let result = left.binary(operator, right);
    if result.is_some() || !matches!(operator, n::SHL | n::SHR) {
        return result;
    }
    let last_bit = 8 * left.scalar().size_bytes().max(4) as i32 - 1;
    left.binary(operator, Value::int(last_bit))?
        .binary(operator, Value::int(1))
}

/// Converts a pointer to one to a base, if `other` points to such a base.
fn upwards(
    builder: &mut Builder<'_, '_>,
    pointer: Operand,
    other: &Operand,
    at: At,
) -> Result<Operand> {
    match pointer.ty.target().zip(other.ty.target()) {
        Some((own, base)) if upcasts::distance(builder.unit, own, base).is_some() => {
            let to = base
                .with_qualifiers(own.is_const, own.is_volatile)
                .pointer();
            Ok(upcasts::pointer(builder, &pointer, &to, at)?.unwrap_or(pointer))
        }
        _ => Ok(pointer),
    }
}

fn comma(builder: &mut Builder<'_, '_>, left: Operand, right: Operand, at: At) -> Result<Operand> {
    let first = casts::discarded(&left);
    if let Form::Constructed(call) = &right.form {
        return construction::in_place(builder, &right.ty, at, |_, place| {
            Ok(vec![
                first.into(),
                call.with_first_operand(place.expr.address()).into(),
            ])
        });
    }
    let expr = first.clone().then(places::read(builder, &right, at)?);
    let constant = left.constant.and(right.constant);
    Ok(Operand {
        expr,
        constant,
        entity: None,
        ..right.after(first)
    })
}

/// The type that a built-in operator gives, if there is one for these operands.
pub fn result_type(
    unit: &mut Unit<'_>,
    name: Name,
    left: &Operand,
    right: &Operand,
    at: At,
) -> Result<Option<Type>> {
    let a = left.ty.decayed();
    let b = right.ty.decayed();
    let is_address = |operand: &Operand| operand.ty.target().is_some() || operand.is_null();
    let is_integer = |number: Option<Number>| number.is_some_and(Number::is_integer);
    Ok(match (name, unit.arithmetic(&a), unit.arithmetic(&b)) {
        (n::AND | n::OR, ..) => Some(Number::Bool.into()),
        (_, first, second) if name.is_comparison() => {
            let is_alike = (first.is_some() && second.is_some())
                || (is_address(left) && is_address(right))
                || (a == b && unit.stored_number(&a).is_some());
            is_alike.then(|| Number::Bool.into())
        }
        (n::PLUS | n::MINUS | n::STAR | n::SLASH, Some(a), Some(b)) => {
            Some(a.common_with(b).into())
        }
        (n::SHL | n::SHR, Some(a), b) => {
            (a.is_integer() && is_integer(b)).then(|| a.promoted().into())
        }
        (_, Some(a), Some(b)) => {
            (a.is_integer() && b.is_integer()).then(|| a.common_with(b).into())
        }
        (n::PLUS, index, None) if is_integer(index) => can_step(unit, &b, at)?.then_some(b),
        (n::PLUS | n::MINUS, None, index) if is_integer(index) => {
            can_step(unit, &a, at)?.then_some(a)
        }
        (n::MINUS, None, None) => {
            (can_step(unit, &a, at)? && can_step(unit, &b, at)?).then(|| Number::Long.into())
        }
        _ => None,
    })
}

/// Whether it is a pointer that can be added to.
pub fn can_step(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<bool> {
    match ty.target() {
        // The rows of one of Rust's ragged tables have no size.
        Some(Type {
            kind: Kind::Array(_, None),
            ..
        }) => Ok(true),
        Some(target) => layouts::layout(unit, target, at).map(|_| true),
        None => Ok(false),
    }
}

pub fn prefix<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operand: Operand,
    at: At,
) -> Result<Operand> {
    // A class that is not defined has no operators, and its address can still be taken.
    let is_opaque = symbol == "&"
        && operand
            .ty
            .class()
            .is_some_and(|it| classes::open(builder.unit, it, at).is_err());
    if !is_opaque
        && let Some(result) =
            overloaded_operators::call(builder, symbol, std::slice::from_ref(&operand), at)?
    {
        return Ok(result);
    }
    match symbol {
        "&" => address_of(builder, operand, is_opaque, at),
        "*" => {
            let pointer = conversions::scalar(builder, operand, at)?;
            dereference(builder, pointer, at)
        }
        "++" | "--" if matches!(operand.form, Form::Bits(_)) => {
            let one = Operand::known(Number::Int, Value::int(1));
            let compound = if symbol == "++" { "+=" } else { "-=" };
            assignments::assign(builder, compound, [operand, one], at)
        }
        "++" | "--" => {
            let kind = ExprKind::Prefix(name_of(symbol));
            assignments::update(builder, symbol, kind, operand, None, at)
        }
        _ => unary_arithmetic(builder, symbol, operand, at),
    }
}

/// The built-in `&`. The operand `is_opaque` if its class has no definition.
fn address_of(
    builder: &mut Builder<'_, '_>,
    operand: Operand,
    is_opaque: bool,
    at: At,
) -> Result<Operand> {
    match operand.form {
        Form::Function => Ok(Operand::folded(operand.ty, operand.constant, operand.expr)),
        Form::Overloads(_) => Ok(operand),
        Form::Bits(_) => Err(Failure::invalid(at, "a bit-field has no address")),
        _ if operand.is_lvalue || is_opaque => {
            let address = places::address(builder, &operand, at)?.with_reference(false);
            Ok(Operand::rvalue(operand.ty.pointer(), address))
        }
        _ => Err(Failure::refused(
            at,
            "the address of a temporary, a constant or a built-in variable",
        )),
    }
}

/// The built-in `+`, `-`, `~` or `!`.
fn unary_arithmetic(
    builder: &mut Builder<'_, '_>,
    symbol: &str,
    operand: Operand,
    at: At,
) -> Result<Operand> {
    let operand = match symbol {
        "!" => conversions::truth(builder, operand, at)?,
        _ => conversions::scalar(builder, operand, at)?,
    };
    // A `+` also makes a pointer of a lambda or an array.
    if symbol == "+" {
        if let Some(function) = function_pointers::of_lambda(builder, &operand, None, at)? {
            let pointer = function_pointers::address_of(builder, function, at)?;
            return prefix(builder, "&", pointer, at);
        }
        if operand.ty.target().is_some() {
            let pointer = places::read(builder, &operand, at)?;
            return Ok(Operand::rvalue(operand.ty.decayed(), pointer));
        }
    }
    let number = match builder.unit.arithmetic(&operand.ty) {
        _ if symbol == "!" => Number::Bool,
        Some(number) if symbol != "~" || number.is_integer() => number.promoted(),
        _ => return Err(no_operator(builder.unit, symbol, &[&operand], at)),
    };
    let constant = operand
        .constant
        .and_then(|value| value.unary(name_of(symbol))?.convert(number.scalar()));
    let expr = Expr::new(
        ExprKind::Prefix(name_of(symbol)),
        vec![operand.value()],
        builder.unit.lower(&number.into()),
    );
    Ok(Operand::folded(number, constant, expr))
}

/// `++` or `--` after its operand.
pub fn postfix<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operand: Operand,
    at: At,
) -> Result<Operand> {
    // An overload tells this form from the prefix by a further `int`.
    let operands = [operand, Operand::known(Number::Int, Value::int(0))];
    if let Some(result) = overloaded_operators::call(builder, symbol, &operands, at)? {
        return Ok(result);
    }
    let [operand, _] = operands;
    if let Form::Bits(field) = &operand.form {
        return bit_fields::step_after(builder, &operand, field, &symbol[..1], at);
    }
    let kind = ExprKind::Postfix(name_of(symbol));
    let updated = assignments::update(builder, symbol, kind, operand, None, at)?;
    Ok(Operand::rvalue(updated.ty.unqualified(), updated.expr))
}

pub fn dereference(builder: &mut Builder<'_, '_>, pointer: Operand, at: At) -> Result<Operand> {
    if pointer.ty.pointed_function().is_some() {
        return Ok(
            Operand::folded(pointer.ty.unqualified(), pointer.constant, pointer.expr)
                .with_form(Form::Function),
        );
    }
    let Some(target) = pointer.ty.target() else {
        return Err(no_operator(builder.unit, "*", &[&pointer], at));
    };
    let place = places::read(builder, &pointer, at)?.dereference();
    Ok(Operand::lvalue(target.clone(), place.located(at)))
}

/// The object in front of a `->`.
pub fn pointee(builder: &mut Builder<'_, '_>, pointer: Operand, at: At) -> Result<Operand> {
    let _level = builder.unit.budget.descend(at)?;
    match overloaded_operators::call(builder, "->", std::slice::from_ref(&pointer), at)? {
        Some(next) => pointee(builder, next, at),
        None => dereference(builder, pointer, at),
    }
}

pub fn subscript(builder: &mut Builder<'_, '_>, operands: [Operand; 2], at: At) -> Result<Operand> {
    if let Some(result) = overloaded_operators::call(builder, "[]", &operands, at)? {
        return Ok(result);
    }
    let [base, index] = operands;
    let base = conversions::scalar(builder, base, at)?;
    let index = conversions::scalar(builder, index, at)?;
    let pointer = result_type(builder.unit, n::PLUS, &base, &index, at)?;
    let Some(element) = pointer.as_ref().and_then(Type::target) else {
        return Err(no_operator(builder.unit, "[]", &[&base, &index], at));
    };
    let parts = vec![
        places::read(builder, &base, at)?,
        places::read(builder, &index, at)?,
    ];
    Ok(Operand::lvalue(
        element.clone(),
        Expr::new(ExprKind::Index, parts, builder.unit.lower(element)).located(at),
    ))
}
