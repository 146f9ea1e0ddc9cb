//! Reads literals, names and the other expressions that need no operator.

use super::names::Named;
use super::{
    ANGLES, BRACKETS, PARENTHESES, Parser, expressions, lambdas, names, specifiers, statements,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::casts::CastKind;
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::{Builder, casts, construction, intrinsics, places, upcasts};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::scopes::Found;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{classes, layouts};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::keywords::{Role, role};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::{Id, Value};
use crate::text::literal;
use crate::text::token::Kind as TokenKind;

pub fn primary(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let Cursor { tokens, at, .. } = parser.cursor;
    let word = tokens.text(at);
    match (tokens.kind(at), word) {
        (TokenKind::Number, _) => number(parser.cursor.advance())
            .ok_or_else(|| Failure::refused(at, &format!("the number `{word}`"))),
        (TokenKind::Char, _) => character(parser.cursor.advance())
            .ok_or_else(|| Failure::refused(at, "a wide character")),
        (TokenKind::String, _) => parser.cursor.string().map(Operand::text),
        (_, "(") if tokens.text(at + 1) == "{" => parser.in_block(statements::in_expression),
        (_, "(") => match function_in_parentheses(parser)? {
            Some(named) => expressions::call(parser, &named, None),
            None => parser.bracketed(PARENTHESES, expressions::expression),
        },
        (_, "true" | "false") => Ok(Operand::truth(parser.cursor.advance() == "true")),
        (_, "nullptr") => {
            parser.cursor.advance();
            Ok(Operand::known(Kind::Null, Value::int(0)))
        }
        (_, "this") => {
            parser.cursor.advance();
            let Some(object) = parser.builder.frame.object.clone() else {
                return Err(Failure::invalid(at, "there is no `this` here"));
            };
            Ok(Operand::rvalue(object.ty.pointer(), object.expr.address()))
        }
        (_, "static_cast" | "const_cast" | "reinterpret_cast") => {
            parser.cursor.advance();
            let ty = parser.bracketed(ANGLES, specifiers::type_id)?;
            let operand = parser.bracketed(PARENTHESES, expressions::expression)?;
            let kind = if word == "static_cast" {
                CastKind::Convert
            } else {
                CastKind::Reinterpret
            };
            casts::cast(&mut parser.builder, operand, &ty, kind, at)
        }
        (_, "__builtin_offsetof") => {
            parser.cursor.advance();
            parser.bracketed(PARENTHESES, offset)
        }
        (_, "[") => parser.nested(lambdas::lambda),
        (_, "new" | "delete" | "throw" | "typeid" | "dynamic_cast") => {
            Err(Failure::refused(at, &format!("`{word}`")))
        }
        _ if role(word) == Some(Role::Fundamental) => {
            let ty = specifiers::fundamental(&[parser.cursor.advance()], at)?;
            functional_cast(parser, &ty, at)
        }
        _ if role(word) == Some(Role::TypeStart) && !parser.cursor.starts_typed_qualifier() => {
            let ty = specifiers::keyword_type(parser)?;
            functional_cast(parser, &ty, at)
        }
        _ if parser.cursor.starts_name() => named_value(parser),
        _ => Err(parser.cursor.unexpected("an expression")),
    }
}

/// Reads the `(f)` of `(f)(x)`, which is how a macro of that name is avoided. Its arguments bring no overloads.
fn function_in_parentheses<'a>(parser: &mut Parser<'_, 'a>) -> Result<Option<Named<'a>>> {
    let Cursor {
        tokens, at: open, ..
    } = parser.cursor;
    let after = tokens.skip(open);
    let mut inside = parser.lookahead();
    inside.cursor.at += 1;
    if tokens.text(after) != "(" || !inside.cursor.starts_name() {
        return Ok(None);
    }
    let named = names::name(&mut inside)?;
    if named.functions().is_empty() || inside.cursor.at + 1 != after {
        return Ok(None);
    }
    parser.cursor.at = after;
    Ok(Some(Named {
        is_qualified: true,
        ..named
    }))
}

/// Reads the operands of `offsetof`, and returns its value.
fn offset(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let mut ty = specifiers::type_id(parser)?;
    let mut offset_bytes = 0_usize;
    while parser.cursor.peek() != ")" {
        let at = parser.cursor.at;
        let more_bytes = if parser.cursor.peek() == "["
            && let Some(element) = ty.target()
        {
            ty = element.clone();
            let index = parser.bracketed(BRACKETS, expressions::count)?;
            index.saturating_mul(layouts::layout(parser.builder.unit, &ty, at)?.size_bytes)
        } else {
            let class = ty.class().ok_or_else(|| parser.cursor.unexpected("`)`"))?;
            parser.cursor.advance();
            let name = parser.cursor.unqualified_name()?;
            let Some(field) = layouts::find_member(parser.builder.unit, class, name, at)? else {
                return Err(classes::no_member(parser.builder.unit, class, name, at + 1));
            };
            ty = field.ty;
            field.offset_bytes
        };
        offset_bytes = offset_bytes
            .checked_add(more_bytes)
            .ok_or_else(|| Failure::invalid(at, "this offset is too large"))?;
    }
    Ok(Operand::size(offset_bytes))
}

fn named_value(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let named = names::name(parser)?;
    let Named { at, name, .. } = named;
    match named.found {
        Some(Found::Value(value)) => {
            if matches!(value.form, Form::Uncaptured) && !parser.builder.mode.is_unevaluated {
                return Err(Failure::invalid(
                    at,
                    format!("the lambda does not capture `{name}`"),
                ));
            }
            parser.builder.note_use(&value);
            Ok(value)
        }
        Some(Found::Type(ty)) => functional_cast(parser, &ty, at),
        Some(Found::Field(class)) => field_of_this(&mut parser.builder, class, &named),
        Some(Found::Template(_)) if parser.is_in_angles => {
            Err(Failure::refused(at, "a template as a template's argument"))
        }
        Some(Found::Namespace(_) | Found::Template(_)) => Err(Failure::refused(
            at,
            &format!("`{name}` without arguments or a member"),
        )),
        None if parser.cursor.peek() != "(" => {
            match intrinsics::variable(&mut parser.builder, name) {
                Some(value) => Ok(value),
                None => expressions::call(parser, &named, None),
            }
        }
        _ => expressions::call(parser, &named, None),
    }
}

/// A data member that is named with no object in front.
fn field_of_this(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    named: &Named<'_>,
) -> Result<Operand> {
    let Named { at, name, .. } = *named;
    let object = match builder.object_of(class) {
        Some(object) => upcasts::to_qualifier(builder, object, named)?,
        None if builder.mode.is_unevaluated => {
            Operand::lvalue(Kind::Class(class).into(), Expr::unevaluated())
        }
        None => {
            return Err(Failure::refused(
                at,
                &format!("naming the member `{name}` with no object"),
            ));
        }
    };
    places::field(builder, object, class, name, at)
}

/// Reads the brackets of `T(...)` or `T{...}`.
fn functional_cast(parser: &mut Parser<'_, '_>, ty: &Type, at: At) -> Result<Operand> {
    match expressions::initializer(parser)? {
        Initializer::Default => Err(parser.cursor.unexpected("`(` after a type")),
        Initializer::Direct(mut values) if values.len() == 1 && !values[0].is_list() => {
            casts::cast(
                &mut parser.builder,
                values.remove(0),
                ty,
                CastKind::Convert,
                at,
            )
        }
        Initializer::Direct(_) if ty.kind == Kind::Void => Ok(Operand::void()),
        initializer => construction::temporary(&mut parser.builder, ty, initializer, at),
    }
}

/// The value of a character literal. One with several characters is an `int`.
fn character(written: &str) -> Option<Operand> {
    let value = literal::character(written)?;
    let bytes = literal::string(&format!("\"{}\"", &written[1..written.len() - 1]));
    let number = if bytes.is_some_and(|bytes| bytes.len() == 1) {
        Number::Char
    } else {
        Number::Int
    };
    Some(Operand::known(number, Value::int(value)))
}

/// The value of a numeric literal. An integer gets the first type that holds it, of those that its suffix and base allow.
fn number(written: &str) -> Option<Operand> {
    use Number::*;
    let written = written.replace('\'', "");
    let Some(literal::Integer {
        value,
        is_decimal,
        is_unsigned,
        longs,
    }) = literal::integer(&written)
    else {
        let value = Value::number(&written, true)?;
        return Some(Operand::known(Number::of(value.scalar())?, value));
    };
    let suits = |number: &Number| {
        let scalar = number.scalar();
        let is_allowed = if scalar.is_unsigned() {
            is_unsigned || !is_decimal || value > i64::MAX as u128
        } else {
            !is_unsigned
        };
        let value_bits = 8 * scalar.size_bytes() - usize::from(!scalar.is_unsigned());
        is_allowed && value >> value_bits == 0
    };
    let number = [Int, UInt, Long, ULong, LongLong, ULongLong]
        .into_iter()
        .skip(2 * longs)
        .find(suits)?;
    let known = Operand::known(number, Value::Integer(value as i128, number.scalar()));
    Some(if value == 0 {
        known.with_form(Form::Null)
    } else {
        known
    })
}
