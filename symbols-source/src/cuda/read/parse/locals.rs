//! Reads the declarations in a block.

use std::rc::Rc;

use super::declarators::Declarator;
use super::specifiers::Specifiers;
use super::{Parser, declarators, expressions, specifiers};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::{Initial, Initializer};
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::{Builder, Frame, construction, initializers, places, placing};
use crate::cuda::read::unit::describe::title;
use crate::cuda::read::unit::globals::Declaration;
use crate::cuda::read::unit::{classes, entering, globals, layouts, statics};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::items::{Flags, What};
use crate::cuda::skim::tokens::{At, Role, role};
use crate::cuda::tree::{Expr, Stmt, Variable};

pub fn starts_declaration(parser: &mut Parser<'_, '_>) -> Result<bool> {
    let Cursor { tokens, at, .. } = parser.cursor;
    let word = tokens.text(at);
    if matches!(role(word), Some(Role::Specifier | Role::Qualifier))
        || matches!(
            word,
            "using"
                | "namespace"
                | "static_assert"
                | "_Static_assert"
                | "struct"
                | "class"
                | "union"
                | "enum"
        )
        || (tokens.is_name(at) && tokens.is_name(at + 1))
        || tokens.skip_attribute(at).is_some()
    {
        return Ok(true);
    }
    let Some(after) = specifiers::starts_type(parser)? else {
        return Ok(false);
    };
    Ok(match tokens.text(after) {
        // `T (*p)[3]` declares `p`, and `T(*p).f()` does not.
        "(" => {
            matches!(tokens.text(after + 1), "*" | "&")
                && matches!(tokens.text(tokens.skip(after)), "[" | "(" | "=")
        }
        next => next != "{",
    })
}

/// Reads up to and past its `;`.
pub fn declaration(parser: &mut Parser<'_, '_>) -> Result<Vec<Stmt>> {
    let start = parser.cursor.at;
    let mut skimmer = parser.builder.unit.skimmer(None);
    let end = skimmer.declaration(start);
    let mut statements = Vec::new();
    let mut has_variables = false;
    for item in skimmer.items {
        match item.what {
            What::Variable | What::Function => has_variables = true,
            What::Assertion => static_assertion(parser, start)?,
            What::Anonymous(keyword) => {
                statements.push(anonymous_union(&mut parser.builder, keyword)?)
            }
            // Types are read when they are named, as those of a namespace are.
            _ => entering::enter(parser.builder.unit, parser.builder.scope, item)?,
        }
    }
    if has_variables {
        variables(parser, &mut statements)?;
    } else {
        parser.cursor.at = end;
    }
    parser.cursor.expect(";")?;
    Ok(statements)
}

fn variables(parser: &mut Parser<'_, '_>, statements: &mut Vec<Stmt>) -> Result<()> {
    let start = parser.cursor.at;
    let specifiers = specifiers::read(parser)?;
    let flags = specifiers.flags;
    loop {
        let declarator = declarators::read(parser, specifiers.ty.clone())?;
        if parser.cursor.peek() == "("
            && (parser.cursor.ahead(1) == ")" || flags.is_extern || flags.is_device)
        {
            return Err(Failure::refused(start, "declaring a function in a block"));
        }
        announce(&mut parser.builder, flags, &declarator);
        let initializer = parser.nested(|parser| {
            parser.builder.mode.wants_constant |=
                flags.is_constexpr || flags.is_static || declarator.ty.is_const;
            parser.builder.mode.is_static = flags.is_static;
            expressions::initializer(parser)
        })?;
        variable(
            &mut parser.builder,
            &specifiers,
            declarator,
            initializer,
            start,
            statements,
        )?;
        if !parser.cursor.eat(",") {
            return Ok(());
        }
    }
}

fn outlives_the_call(flags: Flags) -> bool {
    flags.is_static || flags.is_shared || flags.is_device || flags.is_constant
}

/// Lets a variable's initialiser name it, until [`variable`] defines it for good.
fn announce(builder: &mut Builder<'_, '_>, flags: Flags, declarator: &Declarator) {
    let Some(at) = declarator
        .name
        .filter(|_| !outlives_the_call(flags) && !declarator.ty.is_pattern())
    else {
        return;
    };
    let written = builder.unit.tokens.text(at);
    let early = Rc::new(builder.local_variable(written, &declarator.ty));
    builder.define(
        written,
        at,
        Operand::automatic(&declarator.ty, Expr::variable(&early)),
    );
    builder.frame.announced = Some((at, early.name.to_string()));
}

fn static_assertion(parser: &mut Parser<'_, '_>, at: At) -> Result<()> {
    let mut inside = parser.lookahead();
    inside.cursor.at = at + 2;
    // It only guards the program, so one that cannot be worked out is no reason to refuse that.
    if !matches!(expressions::integer(&mut inside), Ok((0, _))) {
        return Ok(());
    }
    let message = if inside.cursor.eat(",") {
        inside.cursor.string()?
    } else {
        Vec::new()
    };
    Err(Failure::invalid(
        at,
        format!(
            "this static assertion fails: {}",
            String::from_utf8_lossy(&message)
        ),
    ))
}

/// A union whose members are variables of the block.
fn anonymous_union(builder: &mut Builder<'_, '_>, keyword: At) -> Result<Stmt> {
    if !matches!(builder.unit.tokens.text(keyword - 1), ";" | "{" | "}" | ":") {
        return Err(Failure::refused(
            keyword,
            "an anonymous union with specifiers",
        ));
    }
    let ty = classes::tag_at(builder.unit, builder.scope, keyword)?;
    let whole = Rc::new(Variable {
        at: keyword,
        ..builder.local_variable("anonymous", &ty)
    });
    if let Some(class) = ty.class() {
        for name in classes::anonymous_names(builder.unit, builder.scope, keyword)? {
            let member = places::field(
                builder,
                Operand::lvalue(ty.clone(), Expr::variable(&whole)),
                class,
                name,
                keyword,
            )?;
            builder.define(name, 0, member);
        }
    }
    Ok(Stmt::declare(&whole, None))
}

/// Defines a variable whose declaration starts at `start`. Adds the statements that make it, and returns its value.
pub fn variable(
    builder: &mut Builder<'_, '_>,
    specifiers: &Specifiers,
    declarator: Declarator,
    initializer: Initializer,
    start: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let at = declarator
        .name
        .ok_or_else(|| Failure::refused(start, "a declaration with no name"))?;
    let written = builder.unit.tokens.text(at);
    let flags = specifiers.flags;
    let align_bytes = declarator.placement(specifiers).align_bytes;
    let ty = initializers::variable_type(builder.unit, flags, declarator.ty, &initializer, at)?;
    let own = Declaration {
        title: written,
        key: None,
        flags,
        ty,
        align_bytes,
        at,
    };
    let initializer = match initializer {
        Initializer::Copy(value) if own.ty.referred().kind == value.ty.kind => {
            Initializer::Copy(builder.unit.textures.name_member(value, at))
        }
        other => other,
    };
    let value = match initializer {
        // It is another name for the same texture.
        Initializer::Copy(
            value @ Operand {
                form: Form::Texture(_),
                ..
            },
        ) => value,
        _ if flags.is_shared => globals::shared_variable(builder.unit, own)?,
        _ if flags.is_extern => {
            return Err(Failure::refused(at, "an `extern` variable in a block"));
        }
        _ if outlives_the_call(flags) => {
            let Frame {
                function,
                static_count,
                ..
            } = *builder.frame;
            builder.frame.static_count += 1;
            let owner = function
                .map(|it| title(builder.unit, it))
                .unwrap_or_default();
            let own = Declaration {
                title: &format!("{owner}::{written}"),
                key: function.and_then(|it| statics::key(builder.unit, it, static_count)),
                ..own
            };
            globals::static_variable(
                &mut Builder::new(builder.unit, &mut Frame::default(), builder.scope),
                own,
                initializer,
            )?
        }
        _ => automatic(builder, own, initializer, statements)?,
    };
    builder.note_use(&value);
    builder.unit.scopes[builder.scope]
        .names
        .entry(written)
        .or_default()
        .pop_if(|(from, _)| *from == at);
    builder.define(written, at, value.clone());
    Ok(value)
}

fn automatic(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let Declaration {
        title,
        ty,
        align_bytes,
        at,
        ..
    } = own;
    let initial = match initializer {
        Initializer::Default if !ty.is_reference() => Initial::Nothing,
        initializer => initializers::initial(builder, &ty, initializer, at)?,
    };
    let ty = initial.complete(ty);
    layouts::check_object(builder.unit, &ty, at)?;
    let name = match builder.frame.announced.take() {
        Some((announced_at, name)) if announced_at == at => name,
        _ => builder.local_name(title),
    };
    let variable = Rc::new(Variable {
        align_bytes,
        at,
        ..Variable::automatic(name, builder.unit.lower_object(&ty))
    });
    let place = Expr::variable(&variable);
    let constant = initial.constant_of(builder.unit, &ty);
    match initial {
        Initial::Nothing => {
            statements.push(Stmt::declare(&variable, None));
            statements.extend(construction::initialize(
                builder,
                Operand::lvalue(ty.clone(), place.clone()),
                Initializer::Default,
                at,
            )?);
        }
        initial => {
            let value = initializers::to_expr(builder, initial, &ty, at)?;
            if placing::is_constructed(builder.unit, &value) {
                let zeros = Expr::braces(Vec::new(), variable.ty.clone());
                let zeros = placing::needs_zeros(&value).then_some(zeros);
                statements.push(Stmt::declare(&variable, zeros));
                let steps = placing::steps(builder.unit, &place, &value);
                statements.extend(steps.into_iter().map(Stmt::from));
            } else {
                statements.push(Stmt::declare(&variable, Some(value)));
            }
        }
    }
    Ok(Operand {
        constant,
        ..Operand::automatic(&ty, place)
    })
}
