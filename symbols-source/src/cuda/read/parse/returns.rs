//! Reads `return` statements.

use super::{Parser, bodies, expressions};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, casts, copying, results};
use crate::cuda::read::unit::deduction;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Stmt, StmtKind};
use crate::syntax::Id;

/// Reads up to and past the `;`. The cursor is after the keyword, which is at `at`.
pub fn statement(parser: &mut Parser<'_, '_>, at: At) -> Result<Vec<Stmt>> {
    let operand = match parser.cursor.peek() {
        ";" => None,
        "{" => Some(expressions::clause(parser)?),
        _ => Some(expressions::expression(parser)?),
    };
    let tokens = parser.cursor.tokens;
    let words = (at + 1..parser.cursor.at).filter(|&it| !matches!(tokens.text(it), "(" | ")"));
    let is_name = words.count() == 1;
    parser.cursor.expect(";")?;
    let builder = &mut parser.builder;
    let Some(function) = builder.frame.function else {
        return Err(Failure::refused(at, "`return` here"));
    };
    let mut operand = match operand {
        Some(operand) if operand.ty.kind != Kind::Void || operand.is_list() => operand,
        void => return Ok(without_value(builder, void, at)),
    };
    let result = result_type(builder, function, &operand, at)?;
    let variable = if is_name {
        operand.entity.clone()
    } else {
        None
    };
    if variable.as_ref().is_some_and(|it| it.is_result) {
        // The variable has been made in the result's place.
        return Ok(vec![Stmt::new(StmtKind::Return(None), at)]);
    }
    if builder.frame.has_named_result {
        let what = "returning a variable that hides another, which the function seems to return,";
        return Err(Failure::refused(at, what));
    }
    let is_local_object = variable.is_some_and(|it| it.is_automatic && !it.ty.is_reference());
    if is_local_object && !result.is_reference() {
        operand = copying::returned(builder.unit, operand);
    }
    results::returning(builder, operand, &result, at)
}

/// The statements of a `return` that has no operand, or one of the type `void`.
fn without_value(builder: &Builder<'_, '_>, void: Option<Operand>, at: At) -> Vec<Stmt> {
    let mut statements = Vec::new();
    if let Some(void) = void {
        statements.push(Stmt::new(StmtKind::Expr(casts::discarded(&void)), at));
    }
    let result = bodies::implicit_result(builder);
    statements.push(Stmt::new(StmtKind::Return(result), at));
    statements
}

/// The function's result type. If that still has an `auto` in it, this operand decides it.
fn result_type(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    operand: &Operand,
    at: At,
) -> Result<Type> {
    let unit = &mut *builder.unit;
    let result = &mut unit.functions[function].result;
    if result.is_pattern() {
        let deduced = deduction::deduce_auto(&unit.classes, result, operand);
        *result = deduced
            .ok_or_else(|| Failure::invalid(at, "cannot deduce the function's result from this"))?;
    }
    Ok(result.clone())
}
