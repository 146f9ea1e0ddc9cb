//! Works out the number or the vector that a part of an initialiser stands for.
//!
//! The answer must be the driver's own, bit for bit. Where that is not sure, there is none, and the device is asked.

use crate::check::{Constant, end_of_literals, evaluate_for, evaluate_literals, items};
use crate::layout::Scalar;
use crate::syntax::{At, Init, Module, Span, TypeId, TypeKind, Types, Value};
use crate::text::literal;
use crate::text::names::n;
use crate::text::token::Kind;

/// The tokens of an initialiser.
pub fn span(module: &Module, init: Init) -> Span {
    let start = module.init_start(init);
    match init {
        Init::Expr(id) => module[id].span,
        Init::Number(_) => Span::new(start, end_of_literals(&module.text, start).unwrap_or(start)),
        Init::List(_) | Init::Numbers(_) => Span::new(start, module.text.skip(start)),
    }
}

/// Whether the entry that starts here is one number, with or without a minus sign.
#[inline]
pub fn is_one_number(module: &Module, start: At) -> bool {
    let at = start + At::from(module.text.name(start) == n::MINUS);
    module.text.token(at).kind == Kind::Number
        && matches!(module.text.name(at + 1), n::COMMA | n::RBRACE)
}

/// The value of an initialiser for a number, a vector or a pointer of the type `ty`.
pub fn constant(module: &Module, init: Init, ty: TypeId) -> Option<Constant> {
    match (init, module.types.kind(ty)) {
        (Init::Expr(value), _) => evaluate_for(module, value, ty),
        (Init::Number(at), _) if is_one_number(module, at) => {
            one_number(module, at, ty).map(Constant::Number)
        }
        (Init::Number(at), _) => {
            let value = evaluate_literals(module, at)?;
            let is_sure = matches!(value, Value::Integer(..)) || !may_skip_rounding(module, ty);
            is_sure.then_some(Constant::Number(value))
        }
        (_, TypeKind::Vector(scalar, lanes)) => {
            vector(module, init, scalar, lanes.into()).map(Constant::Vector)
        }
        _ => None,
    }
}

/// Where literals are floats, Clang may skip the rounding of one that goes on to be a double.
fn may_skip_rounding(module: &Module, ty: TypeId) -> bool {
    !module.language.has_double_literals && module.types.has_lanes_of(ty, Scalar::Double)
}

/// The value of a literal that starts at `at`, with any minus sign.
fn one_number(module: &Module, at: At, ty: TypeId) -> Option<Value> {
    let is_negative = module.text.name(at) == n::MINUS;
    let text = module.text.spelling(span(module, Init::Number(at)).end - 1);
    if module.types.has_lanes_of(ty, Scalar::Half)
        && let Some(digits) = text.strip_suffix(['h', 'H'])
    {
        let magnitude = literal::double(digits)?;
        return Some(Value::Double(if is_negative {
            -magnitude
        } else {
            magnitude
        }));
    }
    let is_rounded = |exact: f64| f64::from(exact as f32) != exact;
    if may_skip_rounding(module, ty) && literal::double(text).is_some_and(is_rounded) {
        return None;
    }
    let value = Value::number(text, module.language.has_double_literals)?;
    if is_negative {
        value.unary(n::MINUS)
    } else {
        Some(value)
    }
}

/// The lanes that a list in braces gives, whose entries are numbers and shorter vectors.
fn vector(module: &Module, list: Init, scalar: Scalar, lanes: usize) -> Option<Vec<Value>> {
    let types = &module.types;
    let mut values = Vec::new();
    for (designators, entry) in items(module, list) {
        if !designators.is_empty() {
            return None;
        }
        let mut ty = Types::scalar(scalar);
        if let Init::Expr(value) = entry
            && matches!(types.kind(module[value].ty), TypeKind::Vector(own, _) if own == scalar)
        {
            ty = types.bare(module[value].ty);
        }
        match constant(module, entry, ty)? {
            Constant::Number(value) => values.push(value),
            Constant::Vector(inner) => values.extend(inner),
            Constant::Address(_) => return None,
        }
    }
    if values.is_empty() {
        values.resize(lanes, Value::int(0));
    }
    (values.len() == lanes).then_some(values)
}
