//! Structured bindings, such as `auto [a, b] = pair;`. The object gets a variable, and each name stands for a part of it.

use super::locals;
use super::names::Named;
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Entity, Form, Operand};
use crate::cuda::read::build::{Builder, calls, construction, places};
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::{Found, Scopes};
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{Unit, instantiations, layouts, lookup};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, Stmt};

/// Declares the names in the brackets at `open`, and returns the whole object. `pattern` is `auto` with its
/// qualifiers.
pub fn declare(
    builder: &mut Builder<'_, '_>,
    pattern: &Type,
    initializer: Initializer,
    open: At,
    statements: &mut Vec<Stmt>,
) -> Result<Operand> {
    let tokens = builder.unit.tokens;
    let mut ty = pattern.clone();
    let initializer = match unwrapped_array(initializer) {
        // Unlike any other `auto` variable, this one copies an array, which does not decay.
        Initializer::Copy(array) if array.ty.is_array() && !pattern.is_reference() => {
            ty = array.ty.with_qualifiers(pattern.is_const, false);
            let copy = construction::in_place(builder, &ty, open, |builder, place| {
                construction::copy_into(builder, place, array, open)
            })?;
            Initializer::Copy(copy)
        }
        initializer => initializer,
    };
    let whole = locals::hidden(builder, "bound", ty, initializer, open, statements)?;
    let names: Vec<_> = (open..tokens.skip(open))
        .filter(|&at| tokens.is_name(at))
        .collect();
    let parts = parts(builder, &whole, names.len(), open, statements)?;
    if parts.len() != names.len() {
        let message = format!(
            "`{}` does not have {} parts",
            describe(builder.unit, &whole.ty),
            names.len()
        );
        return Err(Failure::invalid(open, message));
    }
    for (at, part) in names.into_iter().zip(parts) {
        let entity = Entity::of(part.ty.clone());
        let part = Operand {
            entity: Some(entity.into()),
            ..part
        };
        builder.define(tokens.text(at), at, part);
    }
    Ok(whole)
}

/// `auto [a, b]{array}` and `auto [a, b](array)` copy the array, as `= array` does.
fn unwrapped_array(initializer: Initializer) -> Initializer {
    let only = match &initializer {
        Initializer::Copy(Operand {
            form: Form::List(items),
            ..
        }) if items.len() == 1 => &items[0].value,
        Initializer::Direct(values) if values.len() == 1 => &values[0],
        _ => return initializer,
    };
    if only.ty.is_array() {
        return Initializer::Copy(only.clone());
    }
    initializer
}

fn parts(
    builder: &mut Builder<'_, '_>,
    whole: &Operand,
    count: usize,
    at: At,
    statements: &mut Vec<Stmt>,
) -> Result<Vec<Operand>> {
    let mut parts = Vec::new();
    match whole.ty.kind {
        Kind::Array(_, Some(length)) if length == count => {
            parts.extend((0..count).map(|index| places::element(whole, Expr::int(index))));
        }
        Kind::Class(_) if is_tuple(builder.unit, &whole.ty, at) => {
            for index in 0..count {
                let part = Initializer::Copy(get(builder, whole, index, at)?);
                let ty = Type::auto().reference(true);
                parts.push(locals::hidden(builder, "part", ty, part, at, statements)?);
            }
        }
        Kind::Class(class) => {
            let body = layouts::body(builder.unit, class, at)?;
            for (index, field) in body.fields.iter().enumerate() {
                let part = places::access(builder, whole.clone(), field, index, at)?;
                if field.is_base() {
                    parts.extend(self::parts(builder, &part, count, at, statements)?);
                } else {
                    parts.push(part);
                }
            }
        }
        _ => {}
    }
    Ok(parts)
}

/// Whether `std::tuple_size` has a value for the class.
fn is_tuple(unit: &mut Unit<'_>, ty: &Type, at: At) -> bool {
    tuple_size(unit, ty, at).is_some()
}

/// Looks up `std::tuple_size<ty>::value`.
fn tuple_size(unit: &mut Unit<'_>, ty: &Type, at: At) -> Option<Found> {
    let find = |unit: &mut Unit<'_>, scope, name: &'static str| {
        lookup::qualified(unit, scope, Query::new(name, at)).ok()?
    };
    let Found::Namespace(std) = find(unit, Scopes::GLOBAL, "std")? else {
        return None;
    };
    let Found::Template(template) = find(unit, std, "tuple_size")? else {
        return None;
    };
    let arguments = vec![Argument::Type(ty.unqualified())];
    let Ok(Found::Type(instantiation)) = instantiations::instantiate(unit, template, arguments, at)
    else {
        return None;
    };
    let members = lookup::scope_of(unit, &instantiation, at).ok()?;
    find(unit, members, "value")
}

fn get(builder: &mut Builder<'_, '_>, whole: &Operand, index: usize, at: At) -> Result<Operand> {
    let named = Named {
        arguments: Some(vec![Argument::Value(index as i128)]),
        ..Named::undeclared("get", at)
    };
    calls::member_or_associated(builder, named, whole.clone())
}
