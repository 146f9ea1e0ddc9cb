//! Reads the selection and iteration statements: `if`, `switch`, `while`, `do` and `for`.

use super::statements::{body, declaration_or_expression};
use super::{PARENTHESES, Parser, declarators, expressions, locals, ranges};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{casts, conversions, places};
use crate::cuda::skim::outline::{Headed, Outline};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Loop, Stmt, StmtKind, Unroll};

/// Reads the parentheses of an `if`, a `switch` or a `while`. Returns what they declare, and the value that they test.
fn header(parser: &mut Parser<'_, '_>, headed: &Headed) -> Result<(Vec<Stmt>, Operand)> {
    let tokens = parser.cursor.tokens;
    parser.cursor.at = headed.open;
    parser.bracketed(PARENTHESES, |parser| {
        let has_statement = tokens.text(tokens.find(parser.cursor.at, &[";"])) == ";"
            && tokens.text(headed.keyword) != "while";
        let mut statements = if has_statement {
            declaration_or_expression(parser)?
        } else {
            Vec::new()
        };
        if !locals::starts_declaration(parser)? {
            return Ok((statements, expressions::expression(parser)?));
        }
        let (specifiers, declarator) = declarators::with_specifiers(parser)?;
        let initializer = expressions::initializer(parser)?;
        let value = locals::variable(
            &mut parser.builder,
            &specifiers,
            declarator,
            initializer,
            headed.open,
            &mut statements,
        )?;
        Ok((statements, value))
    })
}

fn condition(parser: &mut Parser<'_, '_>, operand: Operand, at: At) -> Result<Expr> {
    Ok(conversions::truth(&mut parser.builder, operand, at)?.value())
}

/// Reads an `if` with all its `else if`s. It does so in a loop, since the chain can be long.
pub fn selection<'o>(
    parser: &mut Parser<'_, '_>,
    arms: &'o [Headed],
    mut last: Option<&'o Outline>,
) -> Result<Vec<Stmt>> {
    let mut built = Vec::new();
    for arm in arms {
        let at = arm.keyword;
        let is_constexpr = parser.cursor.tokens.text(at + 1) == "constexpr";
        let (declarations, test) = parser.in_mode(
            |mode| mode.wants_constant |= is_constexpr,
            |parser| header(parser, arm),
        )?;
        let test = conversions::truth(&mut parser.builder, test, at)?;
        if is_constexpr {
            built.push(Arm {
                declarations,
                branch: None,
                at,
            });
            if is_true_at_compile_time(parser, test, at)? {
                // This arm takes the place of the last `else`, and all after it are discarded.
                last = Some(&arm.body);
                break;
            }
            continue;
        }
        let then = body(parser, &arm.body)?;
        if !declarations.is_empty() {
            parser.builder.scope = parser.builder.unit.scopes.inside(parser.builder.scope);
        }
        built.push(Arm {
            declarations,
            branch: Some((test.value(), then)),
            at,
        });
    }
    let mut rest = match last {
        Some(last) => body(parser, last)?,
        None => Vec::new(),
    };
    for arm in built.into_iter().rev() {
        let mut statements = arm.declarations;
        match arm.branch {
            Some((test, then)) => statements.push(Stmt {
                at: arm.at,
                ..Stmt::branch(test, then, rest)
            }),
            None => statements.extend(rest),
        }
        rest = statements;
    }
    Ok(rest)
}

/// One `if` of a chain.
struct Arm {
    /// What its parentheses declare.
    declarations: Vec<Stmt>,
    /// Its test and its statements. An `if constexpr` leaves none.
    branch: Option<(Expr, Vec<Stmt>)>,
    at: At,
}

fn is_true_at_compile_time(parser: &mut Parser<'_, '_>, test: Operand, at: At) -> Result<bool> {
    match conversions::try_evaluate(&mut parser.builder, test, at)?.constant {
        Some(value) => Ok(value.is_true()),
        None => Err(Failure::refused(
            at,
            "an `if constexpr` whose condition cannot be worked out",
        )),
    }
}

pub fn switch(parser: &mut Parser<'_, '_>, headed: &Headed) -> Result<Vec<Stmt>> {
    let at = headed.keyword;
    let (mut statements, operand) = header(parser, headed)?;
    let operand = conversions::scalar(&mut parser.builder, operand, at)?;
    let value = places::read(&mut parser.builder, &operand, at)?;
    let cases = body(parser, &headed.body)?;
    statements.push(Stmt::new(StmtKind::Switch(value, cases), at));
    Ok(statements)
}

pub fn while_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
    let (mut statements, test) = header(parser, headed)?;
    let test = condition(parser, test, headed.keyword)?;
    let test = if statements.is_empty() {
        Some(test)
    } else {
        // A variable in the condition is declared anew in each iteration, so the test moves into the body.
        statements.push(Stmt::when(test.negated(), vec![StmtKind::Break.into()]));
        None
    };
    statements.extend(body(parser, &headed.body)?);
    let repeat = Loop {
        test,
        body: statements,
        unroll: unroll(parser, start),
        ..Loop::default()
    };
    Ok(vec![Stmt::new(StmtKind::Loop(repeat), headed.keyword)])
}

pub fn do_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
    let body = body(parser, &headed.body)?;
    parser.cursor.at = headed.open;
    let test = parser.bracketed(PARENTHESES, expressions::expression)?;
    let test = Some(condition(parser, test, headed.keyword)?);
    let repeat = Loop {
        test,
        step: None,
        body,
        tests_last: true,
        unroll: unroll(parser, start),
    };
    Ok(vec![Stmt::new(StmtKind::Loop(repeat), headed.keyword)])
}

pub fn for_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
    let tokens = parser.cursor.tokens;
    parser.cursor.at = headed.open;
    if tokens.text(tokens.find(headed.open + 1, &[";"])) != ";" {
        let unroll = unroll(parser, start);
        return ranges::range_loop(parser, headed, unroll);
    }
    let mut repeat = Loop::default();
    let mut statements = parser.bracketed(PARENTHESES, |parser| {
        let first = declaration_or_expression(parser)?;
        if locals::starts_declaration(parser)? {
            return Err(Failure::refused(
                parser.cursor.at,
                "a declaration as the condition of a `for`",
            ));
        }
        if parser.cursor.peek() != ";" {
            let test = expressions::expression(parser)?;
            repeat.test = Some(condition(parser, test, headed.keyword)?);
        }
        parser.cursor.expect(";")?;
        if parser.cursor.peek() != ")" {
            repeat.step = Some(casts::discarded(&expressions::expression(parser)?));
        }
        Ok(first)
    })?;
    repeat.unroll = unroll(parser, start);
    repeat.body = body(parser, &headed.body)?;
    statements.push(Stmt::new(StmtKind::Loop(repeat), headed.keyword));
    Ok(statements)
}

/// The `#pragma unroll` in front of this token. It is only a hint, so one that cannot be read is dropped.
fn unroll(parser: &mut Parser<'_, '_>, at: At) -> Option<Unroll> {
    let mut pragma = parser.lookahead();
    pragma.cursor.at = *pragma.cursor.tokens.unrolls.get(&at)?;
    if pragma.cursor.peek().is_empty() {
        return Some(Unroll::Fully);
    }
    expressions::count(&mut pragma)
        .ok()
        .filter(|count| (1..1 << 31).contains(count))
        .map(Unroll::By)
}
