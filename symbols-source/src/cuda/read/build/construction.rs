//! Makes objects where they lie, so that each part may point to itself.

use std::rc::Rc;

use super::initializers::{Initial, Initializer};
use super::operand::Operand;
use super::overloads::Call;
use super::{Builder, initializers, overloads, placing};
use crate::cuda::failure::Result;
use crate::cuda::naming;
use crate::cuda::read::parse;
use crate::cuda::read::parse::expressions;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, classes, definitions, layouts};
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Stmt};
use crate::syntax::Id;

/// One of the `name(...)` after a constructor's parameters.
#[derive(Clone, Copy)]
pub struct MemberInitializer {
    pub name: At,
    /// Its `(` or its `{`.
    pub list: At,
}

/// Whether an object with no initialiser has code to run. A constructor that does nothing is none.
pub fn is_needed(builder: &mut Builder<'_, '_>, ty: &Type, at: At) -> Result<bool> {
    let Some(class) = ty.innermost().class() else {
        return Ok(false);
    };
    let body = layouts::body(builder.unit, class, at)?;
    if !body.needs_construction {
        return Ok(false);
    }
    if let Some(constructor) = default_constructor(builder, class, at)?
        && !does_nothing(builder.unit, constructor)?
    {
        return Ok(true);
    }
    // Members can double at each level.
    let _level = builder.unit.budget.descend(at)?;
    builder.unit.budget.spend(16);
    for field in &body.fields {
        if field.default.is_some() || is_needed(builder, &field.ty, at)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn default_constructor(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    at: At,
) -> Result<Option<Id<Function>>> {
    let constructors = classes::members_named(builder.unit, class, CONSTRUCTOR);
    Ok(
        overloads::choose(builder, &constructors, Call::new(at, &[]))?
            .map(|chosen| chosen.function),
    )
}

/// Whether a constructor has no parameters, no initialisers and no statements.
fn does_nothing(unit: &mut Unit<'_>, constructor: Id<Function>) -> Result<bool> {
    let Some((item, _)) = definitions::of_function(unit, constructor)? else {
        return Ok(false);
    };
    let tokens = unit.tokens;
    let rest = tokens.find(tokens.skip(item.parameter_list(tokens)), &[":", "{"]);
    Ok(unit.functions[constructor].defaults.is_empty()
        && tokens.text(rest) == "{"
        && tokens.text(rest + 1) == "}")
}

/// An object that has no name.
pub fn temporary(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    initializer: Initializer,
    at: At,
) -> Result<Operand> {
    match initializers::initial(builder, ty, initializer, at)? {
        Initial::Value(value) => Ok(value),
        initial => {
            let lowered = builder.unit.lower_object(&initial.complete(ty.clone()));
            let literal = Expr::new(
                ExprKind::Literal,
                vec![initializers::to_expr(builder, initial, ty, at)?],
                lowered,
            );
            // C's compound literals are lvalues, and only so can an array be used.
            Ok(Operand {
                is_lvalue: ty.is_array(),
                ..Operand::rvalue(ty.clone(), literal)
            })
        }
    }
}

/// The statements that initialise an object that exists.
pub fn initialize(
    builder: &mut Builder<'_, '_>,
    place: Operand,
    initializer: Initializer,
    at: At,
) -> Result<Vec<Stmt>> {
    if matches!(initializer, Initializer::Default) {
        return by_default(builder, place, at);
    }
    let initial = initializers::initial(builder, &place.ty, initializer, at)?;
    let value = initializers::to_expr(builder, initial, &place.ty, at)?;
    let unit = &mut *builder.unit;
    let mut statements = Vec::new();
    if placing::is_constructed(unit, &value) {
        if placing::needs_zeros(&value) {
            let zeros = Expr::braces(Vec::new(), place.expr.ty.clone());
            statements.push(Stmt::initialize(
                place.expr.clone(),
                zeros,
                &mut unit.program.names,
            ));
        }
        statements.extend(
            placing::steps(unit, &place.expr, &value)
                .into_iter()
                .map(Stmt::from),
        );
    } else {
        statements.push(Stmt::initialize(place.expr, value, &mut unit.program.names));
    }
    for statement in &mut statements {
        statement.at = at;
    }
    Ok(statements)
}

fn by_default(builder: &mut Builder<'_, '_>, place: Operand, at: At) -> Result<Vec<Stmt>> {
    let _level = builder.unit.budget.descend(at)?;
    if !is_needed(builder, &place.ty, at)? {
        return Ok(Vec::new());
    }
    match &place.ty.kind {
        Kind::Array(element, Some(length)) => {
            let index = Rc::new(builder.local_variable("index", &Number::UInt.into()));
            let each = Operand::lvalue(
                Type::clone(element),
                place.expr.index(Expr::variable(&index)),
            );
            Ok(vec![Stmt::counted_loop(
                &index,
                *length,
                by_default(builder, each, at)?,
                None,
            )])
        }
        &Kind::Class(class) if default_constructor(builder, class, at)?.is_none() => {
            let object = Operand {
                ty: place.ty.bare(),
                ..place
            };
            let this = builder.frame.object.replace(object.clone());
            let statements = members(builder, &object.expr, class, &[], at);
            builder.frame.object = this;
            statements
        }
        _ => initialize(builder, place, Initializer::Direct(Vec::new()), at),
    }
}

/// Initialises each member in turn. `class` is the object's, or that of an anonymous member of it.
pub fn members(
    builder: &mut Builder<'_, '_>,
    object: &Expr,
    class: Id<Class>,
    listed: &[MemberInitializer],
    at: At,
) -> Result<Vec<Stmt>> {
    let body = layouts::body(builder.unit, class, at)?;
    let tokens = builder.unit.tokens;
    let list_of = |field: &Field| {
        listed
            .iter()
            .find(|it| tokens.text(it.name) == field.name)
            .map(|it| it.list)
    };
    let is_member_chosen =
        body.is_union && body.fields.iter().any(|field| list_of(field).is_some());
    let mut statements = Vec::new();
    for field in &body.fields {
        if let Some(inner) = field.anonymous_class() {
            statements.extend(members(builder, object, inner, listed, at)?);
            continue;
        }
        let initializer = match (list_of(field), field.default) {
            (Some(list), _) => {
                parse::within(builder, builder.scope, list, expressions::initializer)?
            }
            (None, Some(default)) if !is_member_chosen => parse::within(
                builder,
                builder.unit.classes[class].scope,
                default,
                expressions::initializer,
            )?,
            _ if body.is_union => continue,
            _ => Initializer::Default,
        };
        let member = object.clone().member(
            &naming::member(&field.name),
            builder.unit.lower_object(&field.ty),
        );
        let place = Operand::lvalue(field.ty.clone(), member);
        statements.extend(initialize(
            builder,
            place,
            initializer,
            list_of(field).unwrap_or(at),
        )?);
    }
    Ok(statements)
}
