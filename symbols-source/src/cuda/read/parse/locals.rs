//! Reads the declarations in a block.

use std::rc::Rc;

use super::declarators::Declarator;
use super::specifiers::Specifiers;
use super::{Parser, bindings, declarators, expressions, specifiers};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::{Initial, Initializer};
use crate::cuda::read::build::operand::{Entity, Form, Operand};
use crate::cuda::read::build::{
    Builder, Frame, construction, conversions, destruction, initializers, places, results,
};
use crate::cuda::read::unit::describe::title;
use crate::cuda::read::unit::globals::Declaration;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{classes, entering, globals, layouts, statics};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::items::{Flags, What};
use crate::cuda::skim::tokens::{At, Role, role};
use crate::cuda::tree::extension::Extension;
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
            tokens.starts_indirect_declarator(after)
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
    builder.unit.scopes[builder.scope]
        .names
        .entry(written)
        .or_default()
        .pop_if(|(from, _)| *from == at);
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
    let Declaration {
        title: written,
        flags,
        at,
        ..
    } = own;
    Ok(match initializer {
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
    })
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
    automatic(builder, own, initializer, statements)
}

fn automatic(
    builder: &mut Builder<'_, '_>,
    own: Declaration<'_>,
    initializer: Initializer,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let Declaration {
        title,
        flags,
        ty,
        align_bytes,
        at,
        ..
    } = own;
    let announced = builder.frame.announced.take().filter(|&(own, _)| own == at);
    let mut initial = match initializer {
        Initializer::Default if !ty.is_reference() => Initial::Nothing,
        initializer => initializers::initial(builder, &ty, initializer, at)?,
    };
    let ty = initial.complete(ty);
    layouts::layout(builder.unit, &ty, at)?;
    let name = announced.map_or_else(|| builder.local_name(title), |(_, name)| name);
    let variable = Rc::new(Variable {
        align_bytes,
        at,
        ..Variable::automatic(name, builder.unit.lower_object(&ty))
    });
    let is_result = !flags.is_constexpr
        && align_bytes.is_none()
        && results::stays_in_place(builder.unit, &ty, at)?
        && is_always_returned(builder, &ty, at);
    if is_result {
        return named_result(builder, ty, initial, at, statements);
    }
    let place = Operand::lvalue(ty.clone(), Expr::variable(&variable));
    if flags.is_constexpr {
        initial = note_constant(builder, &variable, initial, at)?;
    }
    let constant = initial.constant_of(builder.unit, &ty);
    let mut extension = Extension::default();
    match initial {
        Initial::Nothing => {
            statements.push(Stmt::declare(&variable, None));
            statements.extend(construction::initialize(
                builder,
                place.clone(),
                Initializer::Default,
                at,
            )?);
        }
        Initial::Value(Operand {
            form: Form::Constructed(call),
            ..
        }) => {
            statements.push(Stmt::declare(&variable, None));
            let call = extension.of_construction(&call);
            statements.push(call.with_first_operand(place.expr.clone().address()).into());
        }
        initial => {
            let initial = initializers::to_expr(builder, initial, &ty, at)?;
            let initial = extension.of_initial_value(&initial, ty.is_reference());
            statements.push(Stmt::declare(&variable, Some(initial)));
        }
    }
    statements.extend(extension.deferred);
    let destruction = destruction::destroy(builder, place.clone(), at)?;
    statements.extend(destruction::deferred(builder, destruction));
    Ok(Operand {
        constant,
        ..Operand::automatic(&ty, place.expr)
    })
}

/// Makes a variable in the place of the function's result.
fn named_result(
    builder: &mut Builder<'_, '_>,
    ty: Type,
    initial: Initial,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    builder.frame.has_named_result = true;
    let place = results::place(builder, &ty);
    match initial {
        Initial::Nothing => statements.extend(construction::initialize(
            builder,
            place.clone(),
            Initializer::Default,
            at,
        )?),
        initial => statements.push(construction::store(builder, place.clone(), initial, at)?),
    }
    let entity = Entity {
        ty,
        is_automatic: true,
        is_result: true,
    };
    Ok(Operand {
        entity: Some(entity.into()),
        ..place
    })
}

/// Lets constants read a `constexpr` variable.
fn note_constant(
    builder: &mut Builder<'_, '_>,
    variable: &Rc<Variable>,
    initial: Initial,
    at: At,
) -> Result<Initial> {
    match initial {
        Initial::Value(value) if builder.unit.stored(&value.ty).is_some() => {
            return conversions::worked_out(builder, value, at).map(Initial::Value);
        }
        Initial::Value(Operand { ref expr, .. }) | Initial::Braces(ref expr, _) => {
            builder.unit.constants.add_object(variable, expr.clone());
        }
        Initial::Nothing => {}
    }
    Ok(initial)
}

/// Whether the variable that is named at `at` lives to the function's end, and every `return` after it gives it.
fn is_always_returned(builder: &Builder<'_, '_>, ty: &Type, at: At) -> bool {
    let tokens = builder.unit.tokens;
    let Some(function) = builder.frame.function else {
        return false;
    };
    let result = &builder.unit.functions[function].result;
    let end = builder.frame.body_end;
    let returns_it =
        |exit: At| [0, 1, 2].map(|it| tokens.text(exit + it)) == ["return", tokens.text(at), ";"];
    // The other `return`s may all be those of lambdas, so only the last statement can tell what `auto` is.
    let is_result_type = result.bare() == ty.bare()
        || (result.kind == Kind::Parameter(Type::AUTO) && returns_it(end - 3));
    let mut exits = (at..end)
        .filter(|&it| matches!(tokens.text(it), "return" | "goto"))
        .peekable();
    // Its own initialiser has named it as a variable.
    let end_of_declaration = tokens.find(at, &[";"]);
    let is_named_otherwise = |it: At| {
        tokens.text(it) == tokens.text(at)
            && (it < end_of_declaration || tokens.is_plainly_declared(it))
    };
    is_result_type
        && tokens.find(at, &[]) == end
        && exits.peek().is_some()
        && exits.all(returns_it)
        && !(at + 1..end).any(is_named_otherwise)
}
