//! `std::initializer_list`. A list in braces becomes an array that lasts as long as the function's call, and the object
//! points to that.

use super::initializers::Initializer;
use super::operand::{ListItem, Operand};
use super::overloads::Call;
use super::{Builder, construction, overloads, places};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, layouts, signatures};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;
use crate::syntax::Id;

/// The `T` of a `std::initializer_list<T>`, or of a reference to one. It may be a pattern.
pub fn element_type(unit: &Unit<'_>, ty: &Type) -> Option<Type> {
    let (template, arguments) = match &ty.referred().kind {
        Kind::Class(class) => unit.classes[*class]
            .origin
            .as_ref()
            .map(|(id, all)| (*id, &all[..]))?,
        Kind::Applied(id, all) => (*id, &all[..]),
        _ => return None,
    };
    let item = unit.item(template);
    let is_list = item.name == "initializer_list" && unit.tokens.is_built_in(item.name_at);
    if !is_list {
        return None;
    }
    arguments.first()?.as_type().cloned()
}

/// The object that the items make, if the class is such a list or has a constructor that takes them as one.
pub fn object(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    constructors: &[ItemId],
    items: &[ListItem],
    at: At,
) -> Result<Option<Operand>> {
    let ty = Type::from(Kind::Class(class));
    if let Some(element) = element_type(builder.unit, &ty) {
        let is_copy = matches!(items, [only] if only.value.ty.class() == Some(class));
        if is_copy || items.is_empty() {
            return Ok(None);
        }
        return list(builder, class, &element, items, at).map(Some);
    }
    let mut takers = constructors.to_vec();
    takers.retain(|&id| {
        let pattern = signatures::pattern(builder.unit, id);
        pattern.is_ok_and(|own| {
            own.parameters
                .first()
                .is_some_and(|it| element_type(builder.unit, &it.ty).is_some())
        })
    });
    if takers.is_empty() {
        return Ok(None);
    }
    let whole = vec![Operand::list(items.to_vec())];
    let chosen = overloads::choose(builder, &takers, Call::new(at, &whole))?;
    chosen
        .map(|it| construction::by_function(builder, class, it.function, whole, at))
        .transpose()
}

fn list(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    element: &Type,
    items: &[ListItem],
    at: At,
) -> Result<Operand> {
    if layouts::body_if_defined(builder.unit, element, at)?.is_some_and(|it| it.needs_destruction) {
        return Err(Failure::refused(
            at,
            "an `initializer_list` of objects with destructors",
        ));
    }
    let body = layouts::body(builder.unit, class, at)?;
    let ty = element.unqualified().array(Some(items.len()));
    let array = Operand::lvalue(ty.clone(), builder.temporary(&ty, at)?);
    let list_type = Kind::Class(class).into();
    construction::in_place(builder, &list_type, at, |builder, object| {
        let mut statements = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let place = places::element(&array, Expr::int(index));
            let value = Initializer::Copy(item.value.clone());
            statements.extend(construction::initialize(builder, place, value, at)?);
        }
        // The class has two members: a pointer and a length.
        for (field, value) in body.fields.iter().zip([array, Operand::size(items.len())]) {
            let place = places::member_to_initialize(builder.unit, &object.expr, field);
            let value = Initializer::Copy(value);
            statements.extend(construction::initialize(builder, place, value, at)?);
        }
        Ok(statements)
    })
}
