//! Builds statements from their outlines, by reading the expressions and declarations in them.

use super::control::{do_loop, for_loop, selection, switch, while_loop};
use super::{Parser, assembly, expressions, locals, returns, specifiers};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, casts, construction, results};
use crate::cuda::read::unit::types::Kind;
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::outline::{self, Outline, Shape};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Label, Stmt, StmtKind};
use crate::syntax::Value;

/// Builds the statements of a block, in the parser's scope.
pub fn list(parser: &mut Parser<'_, '_>, outlines: &[Outline]) -> Result<Vec<Stmt>> {
    let mut statements = Vec::new();
    for outline in outlines {
        match statement(parser, outline) {
            Ok(more) => statements.extend(more),
            Err(failure)
                if goes_on_after_failure(&parser.builder) && failure.cause != Cause::Exhausted =>
            {
                parser.builder.frame.failure.get_or_insert(failure.clone());
                statements.push(Stmt::new(StmtKind::Unreadable(failure.into()), outline.at));
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(statements)
}

/// A kernel's signature needs only its textures and shared memory, and a constant needs only the path that it takes.
fn goes_on_after_failure(builder: &Builder<'_, '_>) -> bool {
    let is_constexpr = builder
        .frame
        .function
        .is_some_and(|function| builder.unit.item_of(function).flags.is_constexpr);
    is_constexpr || builder.unit.settings.purpose.guesses_types()
}

/// The body of another statement, which has a scope of its own.
pub fn body(parser: &mut Parser<'_, '_>, outline: &Outline) -> Result<Vec<Stmt>> {
    parser.in_block(|parser| match &outline.shape {
        Shape::Block(outlines) => list(parser, outlines),
        _ => list(parser, std::slice::from_ref(outline)),
    })
}

fn statement(parser: &mut Parser<'_, '_>, outline: &Outline) -> Result<Vec<Stmt>> {
    let start = outline.start;
    let mut statements = match &outline.shape {
        Shape::Block(_) => {
            let block = StmtKind::Block(body(parser, outline)?);
            return Ok(vec![Stmt::new(block, outline.at)]);
        }
        Shape::Labelled(labels, rest) => return labelled(parser, labels, rest.as_deref()),
        Shape::Simple => return simple(parser, outline),
        Shape::If(arms, last) => {
            parser.in_block(|parser| selection(parser, arms, last.as_deref()))?
        }
        Shape::For(headed) => parser.in_block(|parser| for_loop(parser, start, headed))?,
        Shape::While(headed) => parser.in_block(|parser| while_loop(parser, start, headed))?,
        Shape::Do(headed) => do_loop(parser, start, headed)?,
        Shape::Switch(headed) => parser.in_block(|parser| switch(parser, headed))?,
    };
    // What a header declares is in a block with its statement.
    if statements.len() > 1 {
        statements = vec![Stmt::new(StmtKind::Block(statements), outline.at)];
    }
    Ok(statements)
}

fn labelled(
    parser: &mut Parser<'_, '_>,
    labels: &[At],
    rest: Option<&Outline>,
) -> Result<Vec<Stmt>> {
    let mut statements = Vec::new();
    for &at in labels {
        parser.cursor.at = at;
        let label = match parser.cursor.advance() {
            "case" => {
                let (value, number) = expressions::integer(parser)?;
                Label::Case(Value::Integer(value, number.scalar()))
            }
            "default" => Label::Default,
            name => Label::Named(naming::member(name).into()),
        };
        parser.cursor.expect(":")?;
        statements.push(Stmt::new(StmtKind::Label(label), at));
    }
    if let Some(rest) = rest {
        statements.extend(list(parser, std::slice::from_ref(rest))?);
    }
    Ok(statements)
}

fn simple(parser: &mut Parser<'_, '_>, outline: &Outline) -> Result<Vec<Stmt>> {
    let at = outline.at;
    parser.cursor.at = at;
    let kind = match parser.cursor.advance() {
        "break" => StmtKind::Break,
        "continue" => StmtKind::Continue,
        "goto" => StmtKind::Goto(naming::member(parser.cursor.unqualified_name()?).into()),
        "return" => return returns::statement(parser, at),
        "try" => return Err(Failure::refused(at, "`try`")),
        "asm" | "__asm__" | "__asm" => return assembly::statement(parser, at),
        _ => {
            parser.cursor.at = at;
            // The attributes of a declaration are among its specifiers.
            if outline.start != at && locals::starts_declaration(parser)? {
                parser.cursor.at = outline.start;
            }
            return declaration_or_expression(parser);
        }
    };
    parser.cursor.expect(";")?;
    Ok(vec![Stmt::new(kind, at)])
}

/// Reads a declaration or an expression, up to and past its `;`.
pub fn declaration_or_expression(parser: &mut Parser<'_, '_>) -> Result<Vec<Stmt>> {
    let Cursor { tokens, at, .. } = parser.cursor;
    if parser.cursor.eat(";") {
        return Ok(Vec::new());
    }
    if locals::starts_declaration(parser)? {
        return locals::declaration(parser);
    }
    if let Some(open) = specifiers::starts_type(parser)?
        && tokens.is_name(open + 1)
        && matches!(
            [0, 2, 3].map(|it| tokens.text(open + it)),
            ["(", ")", "=" | ";"]
        )
        && tokens.text(at) != "void"
    {
        return Err(Failure::refused(open, "declaring a name in parentheses"));
    }
    let operand = expressions::expression(parser)?;
    parser.cursor.expect(";")?;
    Ok(vec![Stmt::new(
        StmtKind::Expr(casts::discarded(&operand)),
        at,
    )])
}

/// Reads GNU's `({ ... })`, whose value is that of its last statement.
pub fn in_expression(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let Cursor { tokens, at, .. } = parser.cursor;
    parser.builder.require_function(at)?;
    parser.is_in_angles = false;
    let outlines = outline::block(tokens, parser.builder.unit.budget, at + 1)?;
    let (first, last) = outlines.split_at(outlines.len().saturating_sub(1));
    let mut body = list(parser, first)?;
    let mut value = None;
    match last {
        [last] if is_expression(parser, last)? => value = Some(expressions::expression(parser)?),
        _ => body.extend(list(parser, last)?),
    }
    parser.cursor.at = tokens.skip(at);
    let value = match value {
        Some(value) if value.ty.kind != Kind::Void => value,
        void => {
            if let Some(void) = void {
                body.push(casts::discarded(&void).into());
            }
            return Ok(Operand::rvalue(Kind::Void, Expr::statements(body)));
        }
    };
    let ty = value.ty.decayed();
    let builder = &mut parser.builder;
    let make = |builder: &mut Builder<'_, '_>, place| {
        body.extend(construction::copy_into(builder, place, value, at)?);
        Ok(Expr::statements(body))
    };
    if results::stays_in_place(builder.unit, &ty, at)? {
        return construction::in_place(builder, &ty, at, |builder, place| {
            Ok(vec![make(builder, place)?.into()])
        });
    }
    let result = builder.temporary(&ty, at)?;
    let made = make(builder, Operand::lvalue(ty.clone(), result.clone()))?;
    Ok(Operand::rvalue(ty, made.then(result)))
}

/// Whether the statement is an expression. The cursor is then at its start.
fn is_expression(parser: &mut Parser<'_, '_>, outline: &Outline) -> Result<bool> {
    parser.cursor.at = outline.at;
    let is_other = matches!(
        parser.cursor.peek(),
        "break" | "continue" | "goto" | "return" | "asm" | "__asm__" | "__asm" | ";"
    );
    Ok(matches!(outline.shape, Shape::Simple) && !is_other && !locals::starts_declaration(parser)?)
}
