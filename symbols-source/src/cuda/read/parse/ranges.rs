//! Range-based `for`, over an array, a list in braces, or an object that has `begin` and `end`.

use std::rc::Rc;

use super::names::Named;
use super::{PARENTHESES, Parser, declarators, expressions, locals, statements};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::{Builder, calls, casts, conversions, operators, places};
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::skim::outline::Headed;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Loop, Stmt, StmtKind, Unroll, Variable};

/// Reads a range-based `for`. The cursor is at its `(`.
pub fn range_loop(
    parser: &mut Parser<'_, '_>,
    headed: &Headed,
    unroll: Option<Unroll>,
) -> Result<Vec<Stmt>> {
    let at = headed.keyword;
    let (specifiers, declarator, range) = parser.bracketed(PARENTHESES, |parser| {
        let (specifiers, declarator) = declarators::with_specifiers(parser)?;
        parser.cursor.expect(":")?;
        Ok((specifiers, declarator, expressions::clause(parser)?))
    })?;
    let mut all = Vec::new();
    let range = held(&mut parser.builder, range, at, &mut all)?;
    let iteration = |parser: &mut Parser<'_, '_>, each: Operand| {
        let mut body = Vec::new();
        let each = Initializer::Copy(each);
        let builder = &mut parser.builder;
        locals::variable(builder, &specifiers, declarator, each, at, &mut body)?;
        body.extend(statements::body(parser, &headed.body)?);
        Ok(body)
    };
    let builder = &mut parser.builder;
    if let Kind::Array(element, Some(length)) = &range.ty.kind {
        let first = Rc::new(Variable {
            at,
            ..builder.local_variable("range", &element.pointer())
        });
        let start = places::read(builder, &range, at)?;
        all.push(Stmt::declare(&first, Some(start)));
        let index = Rc::new(builder.local_variable("index", &Number::ULong.into()));
        let each = Expr::variable(&first).index(Expr::variable(&index));
        let body = iteration(parser, Operand::lvalue(Type::clone(element), each))?;
        all.push(Stmt::counted_loop(&index, *length, body, unroll));
        return Ok(all);
    }
    let next = iterator(builder, &range, "begin", at, &mut all)?;
    let end = iterator(builder, &range, "end", at, &mut all)?;
    let differs = operators::binary(builder, "!=", [next.clone(), end], at)?;
    let test = conversions::truth(builder, differs, at)?.value();
    let step = operators::prefix(builder, "++", next.clone(), at)?;
    let each = operators::prefix(builder, "*", next, at)?;
    let repeat = Loop {
        test: Some(test),
        step: Some(casts::discarded(&step)),
        body: iteration(parser, each)?,
        tests_last: false,
        unroll,
    };
    all.push(Stmt::new(StmtKind::Loop(repeat), at));
    Ok(all)
}

/// The range as something that lasts as long as the loop.
fn held(
    builder: &mut Builder<'_, '_>,
    range: Operand,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let ty = match &range.form {
        Form::List(items) => {
            let first = items
                .first()
                .ok_or_else(|| Failure::invalid(at, "this list has no type"))?;
            first.value.ty.decayed().with_const().array(None)
        }
        _ if range.ty.is_array() => return Ok(range),
        _ => Type::auto().reference(true),
    };
    locals::hidden(
        builder,
        "range",
        ty,
        Initializer::Copy(range),
        at,
        statements,
    )
}

fn iterator(
    builder: &mut Builder<'_, '_>,
    range: &Operand,
    name: &'static str,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let value = calls::member_or_associated(builder, Named::undeclared(name, at), range.clone())?;
    let any = Type::auto();
    locals::hidden(builder, name, any, Initializer::Copy(value), at, statements)
}
