//! Reads the declarations in a block.

use std::rc::Rc;

use super::declarators::Declarator;
use super::specifiers::Specifiers;
use super::{Parser, automatic, bindings, declarators, expressions, specifiers};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::{Builder, Frame, initializers, places};
use crate::cuda::read::unit::describe::title;
use crate::cuda::read::unit::globals::Declaration;
use crate::cuda::read::unit::types::Type;
use crate::cuda::read::unit::{classes, entering, globals, statics};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::items::{Flags, ItemKind};
use crate::cuda::skim::keywords::{Role, role};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Stmt};

pub fn starts_declaration(parser: &mut Parser<'_, '_>) -> Result<bool> {
    let Cursor { tokens, at, .. } = parser.cursor;
    let word = tokens.text(at);
    let is_specifier = matches!(role(word), Some(Role::Specifier | Role::Qualifier));
    let is_tag = matches!(word, "struct" | "class" | "union" | "enum");
    let is_other_keyword = matches!(
        word,
        "using" | "namespace" | "static_assert" | "_Static_assert"
    );
    let has_two_names = tokens.is_name(at) && tokens.is_name(at + 1);
    let is_attribute = tokens.skip_attribute(at).is_some();
    if is_specifier || is_tag || is_other_keyword || has_two_names || is_attribute {
        return Ok(true);
    }
    let Some(after) = specifiers::starts_type(parser)? else {
        return Ok(false);
    };
    Ok(match tokens.text(after) {
        // `T (*p)[3]` declares `p`, and `T(*p).f()` does not.
        "(" => {
            tokens.starts_indirect_declarator(after)
                && matches!(tokens.text(tokens.skip(after)), "[" | "(" | "=")
        }
        next => next != "{",
    })
}

/// Reads a declaration, up to and past its `;`.
pub fn declaration(parser: &mut Parser<'_, '_>) -> Result<Vec<Stmt>> {
    let start = parser.cursor.at;
    let mut skimmer = parser.builder.unit.skimmer(None);
    let end = skimmer.declaration(start);
    let mut statements = Vec::new();
    let mut has_variables = false;
    for item in skimmer.items {
        match item.kind {
            ItemKind::Variable | ItemKind::Function => has_variables = true,
            ItemKind::Assertion => static_assertion(parser, start)?,
            ItemKind::Anonymous(keyword) => {
                statements.extend(anonymous_union(&mut parser.builder, item.flags, keyword)?)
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
    let Some(at) = declarator.name else { return };
    if outlives_the_call(flags) || declarator.ty.is_pattern() {
        return;
    }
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
fn anonymous_union(builder: &mut Builder<'_, '_>, flags: Flags, keyword: At) -> Result<Vec<Stmt>> {
    let ty = classes::tag_at(builder.unit, builder.scope, keyword)?;
    let own = Declaration {
        title: "anonymous",
        key: None,
        flags,
        ty: ty.clone(),
        align_bytes: None,
        at: keyword,
    };
    let mut statements = Vec::new();
    let whole = in_its_storage(builder, own, Initializer::Default, &mut statements)?;
    if let Some(class) = ty.class() {
        for name in classes::anonymous_names(builder.unit, builder.scope, keyword)? {
            let member = places::field(builder, whole.clone(), class, name, keyword)?;
            builder.define(name, 0, member);
        }
    }
    Ok(statements)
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
    if written == "[" {
        if outlives_the_call(flags) {
            return Err(Failure::refused(at, "a `static` structured binding"));
        }
        return bindings::declare(builder, &declarator.ty, initializer, at, statements);
    }
    let align_bytes = declarator.placement(specifiers).align_bytes;
    let ty = initializers::variable_type(builder.unit, flags, declarator.ty, &initializer, at)?;
    let own = Declaration {
        title: written,
        key: None,
        flags,
        align_bytes: align_bytes.max(ty.typedef_align_bytes()),
        ty,
        at,
    };
    let initializer = match initializer {
        Initializer::Copy(value) if own.ty.referred().kind == value.ty.kind => {
            Initializer::Copy(builder.unit.textures.name_member(value, at))
        }
        other => other,
    };
    let value = in_its_storage(builder, own, initializer, statements)?;
    builder.note_use(&value);
    // This replaces the binding that `announce` has made.
    let names = &mut builder.unit.scopes[builder.scope].names;
    let bindings = names.entry(written).or_default();
    bindings.pop_if(|(from, _)| *from == at);
    builder.define(written, at, value.clone());
    Ok(value)
}

/// Makes a variable wherever its declaration says that it lives.
fn in_its_storage(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    match initializer {
        // The variable is another name for the same texture.
        Initializer::Copy(value) if matches!(value.form, Form::Texture(_)) => Ok(value),
        _ if own.flags.is_shared => globals::shared_variable(builder.unit, own),
        _ if own.flags.is_extern => {
            Err(Failure::refused(own.at, "an `extern` variable in a block"))
        }
        _ if outlives_the_call(own.flags) => static_local(builder, own, initializer),
        _ => automatic::define(builder, own, initializer, statements),
    }
}

/// Makes a global of a function's `static` variable. The host knows it as `function::name`.
fn static_local(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
) -> Result<Operand> {
    let mut owner = String::new();
    let mut key = None;
    if let Some(function) = builder.frame.function {
        owner = title(builder.unit, function);
        key = statics::key(builder.unit, function, builder.frame.static_count);
    }
    builder.frame.static_count += 1;
    let own = Declaration {
        title: &format!("{owner}::{}", own.title),
        key,
        ..own
    };
    let mut no_function = Frame::default();
    let mut outside = Builder::new(builder.unit, &mut no_function, builder.scope);
    globals::static_variable(&mut outside, own, initializer)
}

/// Makes an automatic variable that the program has no name for. `ty` may have `auto` in it.
pub fn hidden(
    builder: &mut Builder<'_, '_>,
    purpose: &str,
    ty: Type,
    initializer: Initializer,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let flags = Flags::default();
    let own = Declaration {
        title: purpose,
        key: None,
        flags,
        ty: initializers::variable_type(builder.unit, flags, ty, &initializer, at)?,
        align_bytes: None,
        at,
    };
    automatic::define(builder, own, initializer, statements)
}
