//! Reads and writes bit-fields, which OpenCL C lacks. A run of them is kept in unsigned members, here called words.
//!
//! ```text
//! struct S { unsigned a : 3, b : 5; };      struct S { uint bits0; };
//! x = s.b;                                  x = (s.bits0 >> 3) & 31;
//! s.b = x;                                  s.bits0 = (s.bits0 & ~248) | ((x << 3) & 248);
//! ```
//!
//! A bit-field can lie in several words, so its object may be named more than once. Any effect of that is evaluated first.

use std::rc::Rc;

use super::casts::CastKind;
use super::operand::{Form, Operand};
use super::{Builder, casts, conversions, operators, places};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::layouts::{Bits, Piece};
use crate::cuda::read::unit::types::{Number, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{Name, n};

/// A bit-field of an object.
pub struct BitField {
    /// The object, which can be evaluated any number of times once `first` has been.
    object: Expr,
    first: Option<Expr>,
    bits: Rc<Bits>,
}

/// The unsigned type in which a bit-field of this type is put together.
fn holder(unit: &Unit<'_>, ty: &Type) -> Scalar {
    match unit.stored_number(ty) {
        Some(number) if number >= Number::Long => Scalar::ULong,
        _ => Scalar::UInt,
    }
}

fn at_least_32_bits(word: Scalar) -> Scalar {
    if word == Scalar::ULong {
        word
    } else {
        Scalar::UInt
    }
}

fn mask(width: usize, shift: usize, scalar: Scalar) -> Expr {
    Expr::constant(Value::Integer(((1 << width) - 1) << shift, scalar))
}

fn shifted(value: Expr, operator: Name, count: usize) -> Expr {
    let ty = value.ty.clone();
    if count == 0 {
        return value;
    }
    value.binary(operator, Expr::int(count), ty)
}

/// The bit-field of this type in an object that can be evaluated any number of times.
pub fn of(unit: &Unit<'_>, object: Expr, ty: &Type, bits: &Rc<Bits>) -> Operand {
    let field = BitField {
        object,
        first: None,
        bits: bits.clone(),
    };
    Operand::lvalue(ty.clone(), field.read(unit, ty)).with_form(Form::Bits(field.into()))
}

/// The bit-field of this type in any object. Its address is kept in a temporary if it cannot be evaluated twice.
pub fn access(
    builder: &mut Builder<'_, '_>,
    object: &Operand,
    ty: &Type,
    bits: &Rc<Bits>,
    at: At,
) -> Result<Operand> {
    if matches!(object.form, Form::Plain) && !object.expr.has_effect {
        return Ok(of(builder.unit, object.expr.clone(), ty, bits));
    }
    let mut address = places::address(builder, object, at)?;
    let first = places::evaluate_early(builder, &mut address, &object.ty.pointer(), at)?;
    let field = BitField {
        object: address.dereference(),
        first: Some(first.clone()),
        bits: bits.clone(),
    };
    let value = first.then(field.read(builder.unit, ty));
    Ok(Operand::lvalue(ty.clone(), value).with_form(Form::Bits(field.into())))
}

impl BitField {
    /// The same bit-field, after something that must be evaluated first.
    pub fn after(&self, earlier: Expr) -> Self {
        Self {
            object: self.object.clone(),
            first: Some(match &self.first {
                Some(first) => earlier.then(first.clone()),
                None => earlier,
            }),
            bits: self.bits.clone(),
        }
    }

    fn word(&self, piece: &Piece) -> Expr {
        self.object.clone().member(&piece.word, piece.scalar.into())
    }

    fn read(&self, unit: &Unit<'_>, ty: &Type) -> Expr {
        let holder = holder(unit, ty);
        let mut parts = self.bits.pieces.iter().map(|piece| {
            let wide = self.word(piece).cast(at_least_32_bits(piece.scalar));
            let low = shifted(wide, n::SHR, piece.start_in_word).cast(holder);
            let own = low.binary(n::AMP, mask(piece.width, 0, holder), holder);
            shifted(own, n::SHL, piece.start_in_value)
        });
        let first = parts.next().unwrap_or(Expr::int(0));
        let mut value = parts.fold(first, |all, part| all.binary(n::PIPE, part, holder));
        if unit
            .underlying(ty)
            .is_some_and(|it| !it.scalar().is_unsigned())
        {
            let signed = if holder == Scalar::ULong {
                Scalar::Long
            } else {
                Scalar::Int
            };
            let above = 8 * holder.size_bytes() - self.bits.width;
            value = shifted(shifted(value, n::SHL, above).cast(signed), n::SHR, above);
        }
        value.cast(unit.lower(&ty.unqualified()))
    }

    /// Stores the low bits of a value that can be evaluated any number of times.
    fn write(&self, value: &Expr) -> Vec<Expr> {
        let store = |piece: &Piece| {
            let wide = at_least_32_bits(piece.scalar);
            let own = mask(piece.width, piece.start_in_word, wide);
            let others = Expr::new(tree::ExprKind::Prefix(n::TILDE), vec![own.clone()], wide);
            let low = shifted(value.clone(), n::SHR, piece.start_in_value).cast(wide);
            let new = shifted(low, n::SHL, piece.start_in_word).binary(n::AMP, own, wide);
            let kept = self.word(piece).binary(n::AMP, others, wide);
            self.word(piece).assign(kept.binary(n::PIPE, new, wide))
        };
        self.bits.pieces.iter().map(store).collect()
    }
}

/// In arithmetic, a bit-field is an `int` if all its values fit one.
pub fn promoted(unit: &Unit<'_>, operand: Operand) -> Operand {
    let (Form::Bits(field), Some(number)) = (&operand.form, operand.ty.number()) else {
        return operand;
    };
    let to = match field.bits.width {
        ..32 => Number::Int,
        32 if number.scalar().is_unsigned() => Number::UInt,
        32 => Number::Int,
        _ => number,
    };
    conversions::to_number(unit, operand, &to.into())
}

/// Assigns to a bit-field. With an arithmetic operator, the assignment is a compound one.
pub fn assign<'a>(
    builder: &mut Builder<'_, 'a>,
    ty: &Type,
    field: &BitField,
    arithmetic: Option<&'a str>,
    mut value: Operand,
    at: At,
) -> Result<Operand> {
    let mut steps = Vec::new();
    if value.constant.is_none() && arithmetic.is_some() {
        value = conversions::scalar(builder, value, at)?;
        let mut early = places::read(builder, &value, at)?;
        steps.push(places::evaluate_early(
            builder,
            &mut early,
            &value.ty.unqualified(),
            at,
        )?);
        value = Operand::rvalue(value.ty.unqualified(), early);
    }
    let result = of(builder.unit, field.object.clone(), ty, &field.bits);
    if let Some(symbol) = arithmetic {
        steps.extend(field.first.clone());
        value = operators::binary(builder, symbol, [result.clone(), value], at)?;
    }
    let value = casts::cast(builder, value, &ty.unqualified(), CastKind::Convert, at)?;
    let held = Number::of(holder(builder.unit, ty))
        .unwrap_or(Number::UInt)
        .into();
    let mut bits = conversions::to_number(builder.unit, value.clone(), &held).value();
    if value.constant.is_none() {
        steps.push(places::evaluate_early(builder, &mut bits, &held, at)?);
    }
    if arithmetic.is_none() {
        steps.extend(field.first.clone());
    }
    steps.extend(field.write(&bits));
    let all = steps.into_iter().reduce(Expr::then).unwrap_or(Expr::int(0));
    let field = BitField {
        object: field.object.clone(),
        first: Some(all.clone()),
        bits: field.bits.clone(),
    };
    Ok(Operand::lvalue(ty.clone(), all.then(result.expr)).with_form(Form::Bits(field.into())))
}

/// `++` or `--` after a bit-field, with `symbol` as `+` or `-`.
pub fn step_after<'a>(
    builder: &mut Builder<'_, 'a>,
    operand: &Operand,
    field: &BitField,
    symbol: &'a str,
    at: At,
) -> Result<Operand> {
    let ty = operand.ty.unqualified();
    let mut old = operand.expr.clone();
    let first = places::evaluate_early(builder, &mut old, &ty, at)?;
    let field = BitField {
        object: field.object.clone(),
        first: None,
        bits: field.bits.clone(),
    };
    let one = Operand::known(Number::Int, Value::int(1));
    let stepped = assign(builder, &ty, &field, Some(symbol), one, at)?;
    // The old value is promoted as the bit-field is.
    Ok(Operand::rvalue(ty, first.then(stepped.expr).then(old)).with_form(Form::Bits(field.into())))
}
