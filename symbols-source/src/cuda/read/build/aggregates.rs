//! Initialises arrays, and classes that have no constructor, from a list of values.
//!
//! The result is one of C's lists in braces where that will do. It will not if a part is constructed, since a part may keep
//! its own address, nor if a default initialiser names another member, nor for bit-fields. Statements then make the object
//! part by part, where it lies.

use std::collections::VecDeque;
use std::rc::Rc;

use super::initializers::{Initial, Initializer};
use super::operand::{Form, ListItem, Operand};
use super::sequences::UserConversions;
use super::{Builder, construction, initializers, places, sequences};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::parse;
use crate::cuda::read::parse::expressions;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{bases, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Stmt, Variable};
use crate::syntax::Id;

pub type Items = VecDeque<ListItem>;

/// Initialises an aggregate from all the items.
pub fn from_list(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    mut items: Items,
    at: At,
) -> Result<Initial> {
    if items.len() == 1
        && is_text_for(ty, &items[0].value)
        && let Form::Text(bytes) = &items[0].value.form
    {
        return Ok(Initial::Braces(
            items[0].value.expr.clone(),
            bytes.len() + 1,
        ));
    }
    let initial = aggregate(builder, ty, &mut items, at)?;
    check_all_taken(builder, ty, &items, at)?;
    Ok(initial)
}

fn check_all_taken(builder: &Builder<'_, '_>, ty: &Type, items: &Items, at: At) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let message = format!(
        "there are too many values for `{}`, or they are out of order",
        describe(builder.unit, ty)
    );
    Err(Failure::invalid(at, message))
}

/// Takes as many items as the aggregate has room for.
fn aggregate(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    items: &mut Items,
    at: At,
) -> Result<Initial> {
    let _level = builder.unit.budget.descend(at)?;
    match &ty.kind {
        Kind::Array(element, length) => array(builder, element, *length, items, at),
        Kind::Class(class) => members(builder, *class, items, at),
        _ => Err(Failure::invalid(
            at,
            format!("`{}` is no aggregate", describe(builder.unit, ty)),
        )),
    }
}

fn array(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    length: Option<usize>,
    items: &mut Items,
    at: At,
) -> Result<Initial> {
    let mut given = Vec::new();
    while items.front().is_some_and(|item| item.designator.is_none()) && Some(given.len()) != length
    {
        given.push(element(builder, ty, items, at)?);
    }
    let count = given.len();
    let length = length.unwrap_or(count);
    let whole = ty.array(Some(length));
    let rest_needs_code = count < length && construction::is_needed(builder, ty, at)?;
    let has_constructed = given.iter().any(|it| it.construction().is_some());
    // The initial value of a global is worked out for each element by itself, and only once for all that are left out.
    if builder.is_in_code() && (rest_needs_code || has_constructed) {
        return array_in_place(builder, ty, length, given, at).map(Initial::Value);
    }
    let mut values = Vec::new();
    for initial in given {
        values.push(initializers::to_expr(builder, initial, ty, at)?);
    }
    if rest_needs_code {
        let initial = left_out_element(builder, ty, at)?;
        let value = initializers::to_expr(builder, initial, ty, at)?;
        let kind = ExprKind::Repeated([count, length - 1]);
        values.push(Expr::new(kind, vec![value], builder.unit.lower_object(ty)));
    }
    Ok(Initial::Braces(
        Expr::braces(values, builder.unit.lower_object(&whole)),
        count,
    ))
}

fn left_out_element(builder: &mut Builder<'_, '_>, ty: &Type, at: At) -> Result<Initial> {
    initializers::initial(builder, ty, Initializer::Direct(Vec::new()), at)
}

/// Makes an array by a statement for each given element, and a loop for the rest.
fn array_in_place(
    builder: &mut Builder<'_, '_>,
    element: &Type,
    length: usize,
    given: Vec<Initial>,
    at: At,
) -> Result<Operand> {
    let whole = element.array(Some(length));
    let count = given.len();
    construction::in_place(builder, &whole, at, |builder, array| {
        let mut statements = Vec::new();
        for (index, initial) in given.into_iter().enumerate() {
            let place = places::element(&array, Expr::int(index));
            statements.push(construction::store(builder, place, initial, at)?);
        }
        if count < length {
            let rest = construction::for_each_element(builder, &whole, count, |builder, index| {
                let initial = left_out_element(builder, element, at)?;
                let place = places::element(&array, index);
                Ok(vec![construction::store(builder, place, initial, at)?])
            })?;
            statements.extend(rest);
        }
        Ok(statements)
    })
}

/// The object that a list makes, as its default initialisers see it.
struct Target {
    this: Rc<Variable>,
    object: Operand,
}

fn members(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    items: &mut Items,
    at: At,
) -> Result<Initial> {
    let body = layouts::body(builder.unit, class, at)?;
    let ty = Type::from(Kind::Class(class));
    let this = builder.this_pointer(&ty);
    let object = Operand::lvalue(ty.clone(), Expr::variable(&this).dereference());
    let target = Target { this, object };
    let parts = gather(builder, &target, class, items, at)?;
    if !body.needs_destruction && fits_braces(builder, &target, class, &parts, at)? {
        return in_braces(builder, class, parts, at);
    }
    let mut statements = Vec::new();
    // A union's other bytes, and the bits that no bit-field has, are zero too.
    let has_gaps = body.is_union
        || !body.has_same_members
        || parts.iter().any(|part| matches!(part, Part::Anonymous(..)));
    if has_gaps && !body.is_empty {
        let object = target.object.expr.clone();
        let zero = Expr::zero(&object.ty);
        statements.push(Stmt::from(object.assign(zero)));
    }
    store_all(builder, &target, parts, &mut statements, at)?;
    construction::made_by(builder, &ty, &target.this, statements, at).map(Initial::Value)
}

/// A base or a member, with what it is given.
enum Part {
    Listed(Field, Initial),
    LeftOut(Field, Initial),
    /// An anonymous struct or union, whose members are the object's own.
    Anonymous(Id<Class>, Vec<Part>),
}

/// Takes as many items as the class has room for.
fn gather(
    builder: &mut Builder<'_, '_>,
    target: &Target,
    class: Id<Class>,
    items: &mut Items,
    at: At,
) -> Result<Vec<Part>> {
    let body = layouts::body(builder.unit, class, at)?;
    let mut parts = Vec::new();
    for field in &body.fields {
        if let Some(next) = items.front_mut() {
            next.designator.take_if(|name| *name == field.name);
        }
        let is_inside = |name: &String| {
            let scope = field
                .anonymous_class()
                .map(|inner| builder.unit.classes[inner].scope);
            scope.is_some_and(|scope| builder.unit.scopes[scope].names.contains_key(name.as_str()))
        };
        let is_listed = items
            .front()
            .is_some_and(|next| next.designator.as_ref().is_none_or(is_inside));
        if body.is_union && !is_listed && (field.default.is_none() || !items.is_empty()) {
            continue;
        }
        parts.push(match field.anonymous_class() {
            Some(inner) => anonymous(builder, target, inner, items, at)?,
            None if is_listed => {
                Part::Listed(field.clone(), element(builder, &field.ty, items, at)?)
            }
            None => Part::LeftOut(field.clone(), missing(builder, target, class, field, at)?),
        });
        if body.is_union {
            break;
        }
    }
    Ok(parts)
}

/// Takes the items for an anonymous struct or union, which may have braces of their own.
fn anonymous(
    builder: &mut Builder<'_, '_>,
    target: &Target,
    class: Id<Class>,
    items: &mut Items,
    at: At,
) -> Result<Part> {
    let next = items.front().filter(|next| next.designator.is_none());
    let Some(Form::List(own)) = next.map(|next| &next.value.form) else {
        let parts = gather(builder, target, class, items, at)?;
        return Ok(Part::Anonymous(class, parts));
    };
    let mut own = Items::from(own.clone());
    items.pop_front();
    let parts = gather(builder, target, class, &mut own, at)?;
    check_all_taken(builder, &Kind::Class(class).into(), &own, at)?;
    Ok(Part::Anonymous(class, parts))
}

/// Whether one of C's lists in braces can initialise these parts.
fn fits_braces(
    builder: &mut Builder<'_, '_>,
    target: &Target,
    class: Id<Class>,
    parts: &[Part],
    at: At,
) -> Result<bool> {
    let may_be_object = |part: &Expr| {
        part.is_variable(&target.this) || matches!(part.kind, ExprKind::Statements(_))
    };
    for part in parts {
        let fits = match part {
            Part::Anonymous(inner, parts) => fits_braces(builder, target, *inner, parts, at)?,
            Part::Listed(_, initial) | Part::LeftOut(_, initial)
                if initial.construction().is_some() =>
            {
                false
            }
            Part::LeftOut(_, Initial::Value(Operand { expr, .. }) | Initial::Braces(expr, _)) => {
                !expr.contains(&may_be_object)
            }
            _ => true,
        };
        if !fits {
            return Ok(false);
        }
    }
    let body = layouts::body(builder.unit, class, at)?;
    // C's braces can only lead to an anonymous member of a union if that is the first.
    let is_reached = match (parts, body.fields.first()) {
        ([Part::Anonymous(inner, _)], Some(first)) if body.is_union => {
            first.anonymous_class() == Some(*inner)
        }
        _ => true,
    };
    Ok(body.has_same_members && is_reached)
}

fn store_all(
    builder: &mut Builder<'_, '_>,
    target: &Target,
    parts: Vec<Part>,
    statements: &mut Vec<Stmt>,
    at: At,
) -> Result<()> {
    for part in parts {
        match part {
            Part::Anonymous(_, inner) => store_all(builder, target, inner, statements, at)?,
            Part::Listed(field, initial) | Part::LeftOut(field, initial) => {
                let place = places::member_to_initialize(builder.unit, &target.object.expr, &field);
                statements.push(construction::store(builder, place, initial, at)?);
            }
        }
    }
    Ok(())
}

fn in_braces(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    parts: Vec<Part>,
    at: At,
) -> Result<Initial> {
    let is_union = layouts::body(builder.unit, class, at)?.is_union;
    let mut designator = None;
    let mut values = Vec::new();
    for part in parts {
        let (ty, initial) = match part {
            Part::Anonymous(inner, parts) => (
                Kind::Class(inner).into(),
                in_braces(builder, inner, parts, at)?,
            ),
            Part::Listed(field, initial) | Part::LeftOut(field, initial) => {
                designator = is_union.then(|| naming::member(&field.name).into());
                (field.ty, initial)
            }
        };
        values.push(initializers::to_expr(builder, initial, &ty, at)?);
    }
    let own = &builder.unit.classes[class];
    if own.is_vector {
        let vector = Expr::new(ExprKind::Vector, values, own.lowered.clone());
        return Ok(Initial::Value(Operand::rvalue(Kind::Class(class), vector)));
    }
    Ok(Initial::Braces(
        Expr::new(ExprKind::Braces(designator), values, own.lowered.clone()),
        0,
    ))
}

/// A member that the list leaves out.
fn missing(
    builder: &mut Builder<'_, '_>,
    target: &Target,
    class: Id<Class>,
    field: &Field,
    at: At,
) -> Result<Initial> {
    builder.unit.budget.spend(4);
    let mut initializer = Initializer::Direct(Vec::new());
    if let Some(default) = field.default {
        let this = builder.frame.object.replace(target.object.clone());
        let scope = builder.unit.classes[class].scope;
        let read = parse::within(builder, scope, default, expressions::initializer);
        builder.frame.object = this;
        initializer = read?;
    }
    initializers::initial(builder, &field.ty, initializer, at)
}

/// The next member or element. One that is an aggregate needs no braces of its own.
fn element(builder: &mut Builder<'_, '_>, ty: &Type, items: &mut Items, at: At) -> Result<Initial> {
    let value = &items[0].value;
    let takes_one_item = match ty.kind {
        _ if value.is_list() => true,
        Kind::Array(..) => is_text_for(ty, value),
        Kind::Class(class) => {
            layouts::body(builder.unit, class, at)?.fields.is_empty()
                || !bases::constructors(builder.unit, class).is_empty()
                || sequences::find(builder, value, ty, UserConversions::Implicit, at)?.is_some()
        }
        _ => true,
    };
    if takes_one_item && let Some(item) = items.pop_front() {
        return initializers::initial(builder, ty, Initializer::Copy(item.value), at);
    }
    aggregate(builder, ty, items, at)
}

/// Whether it is a string literal that fills an array of this type.
pub fn is_text_for(ty: &Type, value: &Operand) -> bool {
    let element = ty.target().and_then(Type::number);
    let holds_bytes = ty.is_array() && element.is_some_and(|it| it.scalar().size_bytes() == 1);
    holds_bytes && matches!(value.form, Form::Text(_))
}
