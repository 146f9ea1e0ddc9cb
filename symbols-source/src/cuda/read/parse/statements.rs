//! Builds statements from their outlines, by reading the expressions and declarations in them.

use super::{
    PARENTHESES, Parser, assembly, bodies, declarators, expressions, locals, ranges, specifiers,
};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{
    Builder, casts, construction, conversions, copying, places, results,
};
use crate::cuda::read::unit::deduction;
use crate::cuda::read::unit::types::Kind;
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::outline::{self, Headed, Outline, Shape};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Label, Loop, Stmt, StmtKind, Unroll};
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
            return Ok(vec![Stmt::new(
                StmtKind::Block(body(parser, outline)?),
                outline.at,
            )]);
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
    statements.extend(list(
        parser,
        rest.map(std::slice::from_ref).unwrap_or_default(),
    )?);
    Ok(statements)
}

fn simple(parser: &mut Parser<'_, '_>, outline: &Outline) -> Result<Vec<Stmt>> {
    let at = outline.at;
    parser.cursor.at = at;
    let kind = match parser.cursor.advance() {
        "break" => StmtKind::Break,
        "continue" => StmtKind::Continue,
        "goto" => StmtKind::Goto(naming::member(parser.cursor.unqualified_name()?).into()),
        "return" => return return_statement(parser, at),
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

/// Reads up to and past a `;`.
fn declaration_or_expression(parser: &mut Parser<'_, '_>) -> Result<Vec<Stmt>> {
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

/// A chain of `else if` is read in a loop, since it can be long.
fn selection(
    parser: &mut Parser<'_, '_>,
    arms: &[Headed],
    mut last: Option<&Outline>,
) -> Result<Vec<Stmt>> {
    // Each arm's declarations, and its `if` unless that is decided now.
    let mut built: Vec<(Vec<Stmt>, Option<Stmt>)> = Vec::new();
    let mut taken = None;
    for arm in arms {
        let at = arm.keyword;
        let is_constexpr = parser.cursor.tokens.text(at + 1) == "constexpr";
        let (declarations, test) = parser.in_mode(
            |mode| mode.wants_constant |= is_constexpr,
            |parser| header(parser, arm),
        )?;
        let mut test = conversions::truth(&mut parser.builder, test, at)?;
        if is_constexpr {
            test = conversions::worked_out(&mut parser.builder, test, at)?;
            built.push((declarations, None));
            let known = test.constant.ok_or_else(|| {
                Failure::refused(at, "an `if constexpr` whose condition cannot be worked out")
            })?;
            if known.is_true() {
                taken = Some(body(parser, &arm.body)?);
                last = None;
                break;
            }
            continue;
        }
        let then = body(parser, &arm.body)?;
        if !declarations.is_empty() {
            parser.builder.scope = parser.builder.unit.scopes.inside(parser.builder.scope);
        }
        built.push((
            declarations,
            Some(Stmt {
                at,
                ..Stmt::when(test.value(), then)
            }),
        ));
    }
    let mut rest = match last {
        Some(last) => body(parser, last)?,
        None => taken.unwrap_or_default(),
    };
    for (mut statements, selection) in built.into_iter().rev() {
        match selection {
            Some(Stmt {
                kind: StmtKind::If { test, then, .. },
                at,
            }) => {
                statements.push(Stmt::new(
                    StmtKind::If {
                        test,
                        then,
                        otherwise: rest,
                    },
                    at,
                ));
            }
            _ => statements.extend(rest),
        }
        rest = statements;
    }
    Ok(rest)
}

fn switch(parser: &mut Parser<'_, '_>, headed: &Headed) -> Result<Vec<Stmt>> {
    let at = headed.keyword;
    let (mut statements, operand) = header(parser, headed)?;
    let operand = conversions::scalar(&mut parser.builder, operand, at)?;
    let value = places::read(&mut parser.builder, &operand, at)?;
    statements.push(Stmt::new(
        StmtKind::Switch(value, body(parser, &headed.body)?),
        at,
    ));
    Ok(statements)
}

fn while_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
    let (mut statements, test) = header(parser, headed)?;
    let mut test = Some(condition(parser, test, headed.keyword)?);
    // A variable in the condition is declared anew in each round.
    if let Some(test) = test.take_if(|_| !statements.is_empty()) {
        statements.push(Stmt::when(test.negated(), vec![StmtKind::Break.into()]));
    }
    statements.extend(body(parser, &headed.body)?);
    let repeat = Loop {
        test,
        body: statements,
        unroll: unroll(parser, start),
        ..Loop::default()
    };
    Ok(vec![Stmt::new(StmtKind::Loop(repeat), headed.keyword)])
}

fn do_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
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

fn for_loop(parser: &mut Parser<'_, '_>, start: At, headed: &Headed) -> Result<Vec<Stmt>> {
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
    let Some(value) = value.take_if(|value| value.ty.kind != Kind::Void) else {
        body.extend(value.map(|value| Stmt::from(casts::discarded(&value))));
        return Ok(Operand::rvalue(Kind::Void, Expr::statements(body)));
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

/// The cursor is after the keyword, which is at `at`.
fn return_statement(parser: &mut Parser<'_, '_>, at: At) -> Result<Vec<Stmt>> {
    let operand = match parser.cursor.peek() {
        ";" => None,
        "{" => Some(expressions::clause(parser)?),
        _ => Some(expressions::expression(parser)?),
    };
    let tokens = parser.cursor.tokens;
    let is_name = (at + 1..parser.cursor.at)
        .filter(|&it| !matches!(tokens.text(it), "(" | ")"))
        .count()
        == 1;
    parser.cursor.expect(";")?;
    let builder = &mut parser.builder;
    let function = builder
        .frame
        .function
        .ok_or_else(|| Failure::refused(at, "`return` here"))?;
    let mut operand = match operand {
        Some(operand) if operand.ty.kind != Kind::Void || operand.is_list() => operand,
        nothing => {
            let mut statements = Vec::from_iter(
                nothing.map(|it| Stmt::new(StmtKind::Expr(casts::discarded(&it)), at)),
            );
            statements.push(Stmt::new(
                StmtKind::Return(bodies::implicit_result(builder)),
                at,
            ));
            return Ok(statements);
        }
    };
    let mut result = builder.unit.functions[function].result.clone();
    if result.is_pattern() {
        let deduced = deduction::deduce_auto(&builder.unit.classes, &result, &operand);
        result = deduced
            .ok_or_else(|| Failure::invalid(at, "cannot deduce the function's result from this"))?;
        builder.unit.functions[function].result = result.clone();
    }
    let is_own = operand
        .entity
        .as_ref()
        .is_some_and(|entity| entity.is_automatic && !entity.ty.is_reference());
    if is_name
        && operand
            .entity
            .as_ref()
            .is_some_and(|entity| entity.is_result)
    {
        return Ok(vec![Stmt::new(StmtKind::Return(None), at)]);
    }
    if builder.frame.has_named_result {
        let what = "returning a variable that hides another, which the function seems to return,";
        return Err(Failure::refused(at, what));
    }
    if is_name && is_own && !result.is_reference() {
        operand = copying::returned(builder.unit, operand);
    }
    results::returning(builder, operand, &result, at)
}
