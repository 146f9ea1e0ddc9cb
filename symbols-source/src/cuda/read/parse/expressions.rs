//! Reads expressions, from the comma down to the postfix operators.
//!
//! This is recursive descent, with precedence climbing for the binary operators. There is no syntax tree: each function
//! hands its operands to `build` at once, and returns an [`Operand`] that has its type and its tree in C.

use super::names::Named;
use super::{BRACES, BRACKETS, PARENTHESES, Parser, names, packs, primaries, specifiers};
use crate::cuda::budget;
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::casts::CastKind;
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Form, ListItem, Operand};
use crate::cuda::read::build::{
    assignments, calls, casts, choices, construction, conversions, destruction, dispatchers,
    function_pointers, operators, overloaded_operators, places, upcasts,
};
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::Found;
use crate::cuda::read::unit::types::{Number, Type};
use crate::cuda::read::unit::{Unit, layouts, lookup, rust};
use crate::cuda::skim::cursor::Cursor;
use crate::syntax::Value;
use crate::text::token::Kind as TokenKind;

pub fn expression(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let mut left = assignment(parser)?;
    while parser.cursor.peek() == "," {
        let at = parser.cursor.at;
        parser.cursor.advance();
        let right = assignment(parser)?;
        left = operators::binary(&mut parser.builder, ",", [left, right], at)?;
        budget::check_chain(left.expr.depth, at)?;
    }
    Ok(left)
}

pub const WANTED: &str = "this must be an integer that is known at compile time";

/// Reads an integer that must be known.
pub fn integer(parser: &mut Parser<'_, '_>) -> Result<(i128, Number)> {
    constant(parser, |unit, operand| {
        operand.integer().zip(unit.stored_number(&operand.ty))
    })
}

/// Reads something that must be known, and returns what `accept` makes of it.
pub fn constant<T>(
    parser: &mut Parser<'_, '_>,
    accept: impl FnOnce(&mut Unit<'_>, &Operand) -> Option<T>,
) -> Result<T> {
    let at = parser.cursor.at;
    let outer_obstacle = parser.builder.unit.constants.obstacle.take();
    let read = parser.nested(|parser| {
        parser.builder.mode.wants_constant = true;
        parser.builder.mode.is_unevaluated = false;
        let operand = conditional(parser)?;
        let operand = conversions::try_evaluate(&mut parser.builder, operand, at)?;
        accept(parser.builder.unit, &operand)
            .ok_or_else(|| Failure::new(at, Cause::Refused, WANTED))
    });
    let obstacle = std::mem::replace(&mut parser.builder.unit.constants.obstacle, outer_obstacle);
    // What stopped a `constexpr` function says more than that its result is not known.
    let is_in_callee = |obstacle: &Failure| obstacle.cause == Cause::Refused && obstacle.at != at;
    match (read, obstacle.filter(is_in_callee)) {
        (Err(failure), Some(obstacle)) if failure.cause == Cause::Refused => {
            Err(obstacle.with_note(at, WANTED))
        }
        (read, _) => read,
    }
}

pub fn count(parser: &mut Parser<'_, '_>) -> Result<usize> {
    let at = parser.cursor.at;
    let (value, _) = integer(parser)?;
    usize::try_from(value).map_err(|_| Failure::invalid(at, "this cannot be negative"))
}

/// Reads whatever follows a declarator.
pub fn initializer(parser: &mut Parser<'_, '_>) -> Result<Initializer> {
    if parser.cursor.eat("=") || parser.cursor.peek() == "{" {
        return clause(parser).map(Initializer::Copy);
    }
    if parser.cursor.peek() == "(" {
        return parser.listed(PARENTHESES, clause).map(Initializer::Direct);
    }
    Ok(Initializer::Default)
}

/// Reads an expression with no comma, or a list in braces.
pub fn clause(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    if parser.cursor.peek() != "{" {
        return assignment(parser);
    }
    let items = parser.listed(BRACES, |parser| {
        let mut designator = None;
        if parser.cursor.eat(".") {
            designator = Some(parser.cursor.advance().to_owned());
            parser.cursor.eat("=");
        }
        Ok(ListItem {
            designator,
            value: clause(parser)?,
        })
    })?;
    Ok(Operand::list(items))
}

fn assignment(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let left = conditional(parser)?;
    let at = parser.cursor.at;
    if !matches!(
        parser.cursor.peek(),
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>="
    ) {
        return Ok(left);
    }
    let symbol = parser.cursor.advance();
    let right = parser.nested(clause)?;
    assignments::assign(&mut parser.builder, symbol, [left, right], at)
}

/// A branch that a constant test rules out is not evaluated, which lets a `constexpr` function end its recursion.
fn conditional(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let test = binary(parser, 1)?;
    let at = parser.cursor.at;
    if !parser.cursor.eat("?") {
        return Ok(test);
    }
    let test = conversions::truth(&mut parser.builder, test, at)?;
    let known = test.constant.map(Value::is_true);
    let then = parser.nested(|parser| {
        parser.builder.mode.is_unevaluated |= known == Some(false);
        parser.is_in_angles = false;
        expression(parser)
    })?;
    parser.cursor.expect(":")?;
    let otherwise = parser.in_mode(
        |mode| mode.is_unevaluated |= known == Some(true),
        assignment,
    )?;
    choices::conditional(&mut parser.builder, test, then, otherwise, at)
}

/// Reads binary operators that bind at least as tightly as `least`.
fn binary(parser: &mut Parser<'_, '_>, least: u8) -> Result<Operand> {
    let mut left = unary(parser)?;
    loop {
        let at = parser.cursor.at;
        let symbol = match [parser.cursor.peek(), parser.cursor.ahead(1)] {
            [">", _] if parser.is_in_angles => return Ok(left),
            [">", ">"] => ">>",
            [symbol, _] => symbol,
        };
        let level = operators::name_of(symbol).precedence();
        let Some(level) = level.filter(|&level| level >= least) else {
            return Ok(left);
        };
        parser.cursor.at += 1 + usize::from(symbol == ">>");
        let start = parser.cursor.at;
        let known = left.constant.map(Value::is_true);
        let is_decided = matches!((symbol, known), ("||", Some(true)) | ("&&", Some(false)));
        let right = parser.in_mode(
            |mode| mode.is_unevaluated |= is_decided,
            |parser| binary(parser, level + 1),
        )?;
        let mut operands = [left, right];
        // The program's own operator evaluates both sides.
        if is_decided
            && !parser.builder.mode.is_unevaluated
            && overloaded_operators::find(&mut parser.builder, symbol, &operands, at)?.is_some()
        {
            parser.cursor.at = start;
            operands[1] = binary(parser, level + 1)?;
        }
        left = operators::binary(&mut parser.builder, symbol, operands, at)?;
        budget::check_chain(left.expr.depth, at)?;
    }
}

pub fn unary(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let at = parser.cursor.at;
    if parser.builder.unit.scopes.has_packs
        && let Some(dots) = packs::fold_dots(parser.cursor.tokens, at)
    {
        let folded = parser.nested(|parser| packs::fold(parser, dots))?;
        return postfix_operators(parser, folded);
    }
    match parser.cursor.peek() {
        "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" => {
            let symbol = parser.cursor.advance();
            let operand = parser.nested(unary)?;
            operators::prefix(&mut parser.builder, symbol, operand, at)
        }
        "sizeof" | "alignof" | "__alignof__" => size_or_alignment(parser),
        "__extension__" => {
            parser.cursor.advance();
            parser.nested(unary)
        }
        _ => match type_in_parentheses(parser)? {
            Some(ty) if parser.cursor.peek() == "{" => {
                let list = Initializer::Copy(clause(parser)?);
                let literal = construction::temporary(&mut parser.builder, &ty, list, at)?;
                postfix_operators(parser, literal)
            }
            Some(ty) => {
                let operand = parser.nested(unary)?;
                casts::cast(&mut parser.builder, operand, &ty, CastKind::Convert, at)
            }
            None => postfix_expression(parser),
        },
    }
}

fn size_or_alignment(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let at = parser.cursor.at;
    let keyword = parser.cursor.advance();
    if parser.cursor.eat("...") {
        return packs::length(parser);
    }
    let ty = parser.nested(|parser| {
        parser.builder.mode.is_unevaluated = true;
        match type_in_parentheses(parser)? {
            Some(ty) => Ok(ty),
            None => Ok(unary(parser)?.ty),
        }
    })?;
    let layout = layouts::layout(parser.builder.unit, ty.referred(), at)?;
    Ok(Operand::size(if keyword == "sizeof" {
        layout.size_bytes
    } else {
        layout.align_bytes
    }))
}

fn type_in_parentheses(parser: &mut Parser<'_, '_>) -> Result<Option<Type>> {
    let start = parser.cursor.at;
    if parser.cursor.eat("(") {
        let ty = parser.nested(|parser| {
            parser.is_in_angles = false;
            specifiers::try_type(parser)
        })?;
        if ty.is_some() && parser.cursor.eat(")") {
            return Ok(ty);
        }
    }
    parser.cursor.at = start;
    Ok(None)
}

pub fn postfix_expression(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let operand = primaries::primary(parser)?;
    postfix_operators(parser, operand)
}

fn postfix_operators(parser: &mut Parser<'_, '_>, mut operand: Operand) -> Result<Operand> {
    loop {
        let at = parser.cursor.at;
        budget::check_chain(operand.expr.depth, at)?;
        operand = match parser.cursor.peek() {
            "[" => {
                let index = parser.bracketed(BRACKETS, expression)?;
                operators::subscript(&mut parser.builder, [operand, index], at)?
            }
            "(" => call_of_object(parser, operand)?,
            "." => {
                parser.cursor.advance();
                member(parser, operand)?
            }
            "->" => {
                parser.cursor.advance();
                let object = operators::pointee(&mut parser.builder, operand, at)?;
                member(parser, object)?
            }
            "++" | "--" => {
                let symbol = parser.cursor.advance();
                operators::postfix(&mut parser.builder, symbol, operand, at)?
            }
            _ => return Ok(operand),
        };
    }
}

fn call_of_object(parser: &mut Parser<'_, '_>, object: Operand) -> Result<Operand> {
    let at = parser.cursor.at;
    let mut operands = parser.listed(PARENTHESES, clause)?;
    if let Some(ty) = object.ty.pointed_function().cloned() {
        return dispatchers::call(&mut parser.builder, object, &ty, operands, at);
    }
    operands.insert(0, object);
    let result = overloaded_operators::call(&mut parser.builder, "()", &operands, at)?;
    result.ok_or_else(|| {
        let ty = describe(parser.builder.unit, &operands[0].ty);
        Failure::invalid(at, format!("a `{ty}` cannot be called so"))
    })
}

/// Reads the name after a `.` or a `->`.
fn member(parser: &mut Parser<'_, '_>, object: Operand) -> Result<Operand> {
    let Cursor { tokens, at, .. } = parser.cursor;
    if let Form::State(path) = &object.form {
        let name = parser.cursor.unqualified_name()?;
        return rust::value(parser.builder.unit, &format!("{path}.{name}"), at);
    }
    if parser.cursor.eat("~") {
        parser.cursor.at = tokens.skip(tokens.find(parser.cursor.at, &["("]));
        return destruction::called(&mut parser.builder, &object, at);
    }
    if object.ty.class().is_none() {
        let ty = describe(parser.builder.unit, &object.ty);
        return Err(Failure::invalid(at, format!("`{ty}` has no members")));
    }
    if tokens.text(at) == "operator" && tokens.kind(at + 1) == TokenKind::Word {
        return Err(Failure::refused(
            at,
            "calling a conversion function by its name",
        ));
    }
    let scope = lookup::scope_of(parser.builder.unit, &object.ty, at)?;
    // A qualifier need not be a member of the class, as in `object.Alias::f()`.
    let is_qualified = tokens.is_name(at) && tokens.text(at + 1) == "::";
    let first = Query::new(tokens.text(at), at);
    let starts_outside =
        is_qualified && lookup::qualified(parser.builder.unit, scope, first)?.is_none();
    let within = if starts_outside { None } else { Some(scope) };
    let named = names::name_in(parser, within)?;
    match named.found {
        Some(Found::Field(class)) => {
            let object = upcasts::to_qualifier(&mut parser.builder, object, &named)?;
            places::field(&mut parser.builder, object, class, named.name, at)
        }
        Some(Found::Value(value)) => Ok(value.after_object(&object)),
        _ => call(parser, &named, Some(object)),
    }
}

/// Reads the arguments after a name. `object` is what stands before its `.` or `->`.
pub fn call<'a>(
    parser: &mut Parser<'_, 'a>,
    named: &Named<'a>,
    object: Option<Operand>,
) -> Result<Operand> {
    match parser.cursor.peek() {
        "(" => {
            let operands = parser.listed(PARENTHESES, clause)?;
            calls::by_name(&mut parser.builder, named, object, operands)
        }
        "<<" if parser.cursor.ahead(1) == "<" => Err(Failure::refused(
            named.at,
            "dynamic parallelism, a launch from a kernel,",
        )),
        _ if named.functions().is_empty() => Err(lookup::undeclared(
            parser.builder.unit,
            named.name,
            named.at,
        )),
        _ => function_pointers::named(&mut parser.builder, named),
    }
}
