//! What an initialiser comes to: a value, a call of a constructor, or one of C's lists in braces.

use std::collections::VecDeque;

use super::operand::{Form, ListItem, Operand};
use super::overloads::Call;
use super::routes::Custom;
use super::{Builder, calls, construction, conversions, copying, overloads, places, routes};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::parse;
use crate::cuda::read::parse::expressions;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, classes, deduction, layouts};
use crate::cuda::skim::items::{CONSTRUCTOR, Flags};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::syntax::{Id, Value};

/// An array's elements are constructed one by one, in text that grows with their number.
const MOST_CONSTRUCTED: usize = 4096;

/// As it is written.
#[derive(Clone)]
pub enum Initializer {
    Default,
    /// `= value`, `= {...}` or `{...}`.
    Copy(Operand),
    /// `(values)`.
    Direct(Vec<Operand>),
}

/// What it comes to.
pub enum Initial {
    Nothing,
    Value(Operand),
    /// C's initialiser in braces or a string, with the number of elements that it gives an array.
    Braces(Expr, usize),
}

/// How an initialiser is written.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Equals,
    Parentheses,
    Braces,
}

type Items = VecDeque<ListItem>;

impl Initial {
    /// The type, with the length that this gives an array that has none.
    pub fn complete(&self, ty: Type) -> Type {
        match (&ty.kind, self) {
            (Kind::Array(element, None), &Self::Braces(_, length)) => element.array(Some(length)),
            _ => ty,
        }
    }

    /// The value that a variable of this type keeps for good.
    pub fn constant_of(&self, unit: &Unit<'_>, ty: &Type) -> Option<Value> {
        match self {
            Self::Value(value) if unit.stored(ty).is_some() && ty.is_const && !ty.is_volatile => {
                value.constant
            }
            _ => None,
        }
    }
}

/// A variable's type, with any `auto` deduced.
pub fn variable_type(
    unit: &Unit<'_>,
    flags: Flags,
    mut ty: Type,
    initializer: &Initializer,
    at: At,
) -> Result<Type> {
    if ty.is_pattern() {
        let value = match initializer {
            Initializer::Copy(Operand {
                form: Form::List(items),
                ..
            }) if items.len() == 1 => Some(&items[0].value),
            Initializer::Copy(value) => Some(value),
            Initializer::Direct(values) => values.first(),
            Initializer::Default => None,
        };
        let deduced = value.and_then(|value| deduction::deduce_auto(&unit.classes, &ty, value));
        ty = deduced
            .ok_or_else(|| Failure::refused(at, "an `auto` that is not deduced from one value"))?;
    }
    Ok(ty.and(flags.is_constexpr, false))
}

pub fn initial(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    initializer: Initializer,
    at: At,
) -> Result<Initial> {
    let _level = builder.unit.budget.descend(at)?;
    let style = match &initializer {
        Initializer::Direct(_) => Style::Parentheses,
        Initializer::Copy(value) if !value.is_list() => Style::Equals,
        _ => Style::Braces,
    };
    let items: Items = match initializer {
        Initializer::Default if !construction::is_needed(builder, ty, at)? => {
            return Ok(Initial::Nothing);
        }
        Initializer::Default => Items::new(),
        Initializer::Direct(values) => values.into_iter().map(ListItem::from).collect(),
        Initializer::Copy(Operand {
            form: Form::List(items),
            ..
        }) if !ty.is_reference() || items.len() == 1 => items.into(),
        Initializer::Copy(value) if ty.is_reference() => {
            let address = conversions::argument(builder, value, ty, at)?;
            return Ok(Initial::Value(Operand::rvalue(
                ty.referred().pointer(),
                address,
            )));
        }
        Initializer::Copy(value)
            if is_text_for(ty, &value)
                || (ty.class().is_some() && value.ty.class() == ty.class()) =>
        {
            Items::from([value.into()])
        }
        Initializer::Copy(value) => {
            return conversions::convert(builder, value, ty, Custom::Implicit, at)
                .map(Initial::Value);
        }
    };
    match ty.kind {
        Kind::Class(class) => of_class(builder, ty, class, items, style, at),
        Kind::Array(..) => braces(builder, ty, items, at),
        _ => of_scalar(builder, ty, items, at),
    }
}

fn of_scalar(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    mut items: Items,
    at: At,
) -> Result<Initial> {
    let Some(ListItem { designator, value }) = items.pop_front() else {
        let zero = Operand::known(Number::Int, Value::int(0));
        if builder.unit.stored(ty).is_some() {
            return Ok(Initial::Value(conversions::to_number(
                builder.unit,
                zero,
                &ty.bare(),
            )));
        }
        return Ok(Initial::Value(Operand::rvalue(
            ty.bare(),
            zero.expr.cast(builder.unit.lower(&ty.bare())),
        )));
    };
    if designator.is_some() || !items.is_empty() {
        return Err(Failure::invalid(
            at,
            format!("`{}` takes one value", describe(builder.unit, ty)),
        ));
    }
    if ty.is_reference() {
        return initial(builder, ty, Initializer::Copy(value), at);
    }
    conversions::convert(builder, value, ty, Custom::Explicit, at).map(Initial::Value)
}

fn of_class(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    class: Id<Class>,
    mut items: Items,
    style: Style,
    at: At,
) -> Result<Initial> {
    layouts::body(builder.unit, class, at)?;
    if items.len() == 1
        && items[0].value.ty.class() == Some(class)
        && let Some(only) = items.pop_front()
    {
        return copy(builder, class, only.value, style, at).map(Initial::Value);
    }
    let constructors = classes::members_named(builder.unit, class, CONSTRUCTOR);
    if constructors.is_empty() && (style != Style::Parentheses || items.is_empty()) {
        return braces(builder, ty, items, at);
    }
    let mut values: Vec<_> = items.into_iter().map(|item| item.value).collect();
    let call = Call::new(at, &values);
    match overloads::choose(builder, &constructors, call)? {
        // A global can do without a default constructor that does nothing.
        Some(chosen)
            if !values.is_empty()
                || builder.frame.function.is_some()
                || construction::is_needed(builder, ty, at)? =>
        {
            calls::invoke(builder, chosen.function, values, at).map(Initial::Value)
        }
        // A template may be asking whether the class has a default constructor.
        None if values.is_empty()
            && builder.mode.is_unevaluated
            && !has_defaulted_constructor(builder, class) =>
        {
            Err(Failure::invalid(
                at,
                "this class has no default constructor",
            ))
        }
        _ if values.is_empty() => braces(builder, ty, Items::new(), at),
        None if values.len() == 1 => {
            conversions::convert(builder, values.remove(0), ty, Custom::Explicit, at)
                .map(Initial::Value)
        }
        _ => Err(overloads::no_overload(
            builder.unit,
            &describe(builder.unit, &ty.bare()),
            &constructors,
            call,
        )),
    }
}

/// Whether it says `Name() = default;`.
fn has_defaulted_constructor(builder: &Builder<'_, '_>, class: Id<Class>) -> bool {
    let unit = &*builder.unit;
    let mut items = unit.classes[class]
        .defaulted
        .iter()
        .map(|&id| unit.item(id));
    items.any(|it| {
        it.name == CONSTRUCTOR
            && matches!(
                unit.tokens.text(it.parameter_list(unit.tokens) + 1),
                ")" | "void"
            )
    })
}

/// Makes an object from another of its class.
fn copy(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    value: Operand,
    style: Style,
    at: At,
) -> Result<Operand> {
    let body = layouts::body(builder.unit, class, at)?;
    let has_copier = copying::copies_by(builder.unit, class, CONSTRUCTOR);
    if !value.is_temporary() {
        let may_be_explicit = style != Style::Equals;
        if let Some(copier) = copying::own_constructor(builder, class, &value, may_be_explicit, at)?
        {
            return calls::invoke(builder, copier, vec![value], at);
        }
        if body.has_inner_copying {
            return Err(copying::implicit_copy(builder.unit, class, at));
        }
    } else if matches!(value.form, Form::Constructed(_)) {
        return Ok(value);
    } else if has_copier && body.holds_pointer {
        return Err(Failure::refused(
            at,
            "moving an object that has both a copy constructor and pointers",
        ));
    }
    Ok(Operand::rvalue(
        Kind::Class(class),
        places::read(builder, &value, at)?,
    ))
}

/// Initialises an aggregate from all the items.
fn braces(builder: &mut Builder<'_, '_>, ty: &Type, mut items: Items, at: At) -> Result<Initial> {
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
    if items.is_empty() {
        return Ok(initial);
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
    let mut values = Vec::new();
    while items.front().is_some_and(|item| item.designator.is_none())
        && Some(values.len()) != length
    {
        values.push(element(builder, ty, items, at)?);
    }
    let given = values.len();
    let length = length.unwrap_or(given);
    let whole = ty.array(Some(length));
    if given < length && construction::is_needed(builder, ty, at)? {
        let whole_bytes = layouts::layout(builder.unit, &whole, at)?.size_bytes;
        if whole_bytes / layouts::layout(builder.unit, ty.innermost(), at)?.size_bytes
            > MOST_CONSTRUCTED
        {
            return Err(Failure::refused(
                at,
                &format!("constructing an array of more than {MOST_CONSTRUCTED} objects"),
            ));
        }
        for _ in given..length {
            values.push(to_initial_expr(builder, ty, Initializer::Default, at)?);
        }
    }
    Ok(Initial::Braces(
        Expr::braces(values, builder.unit.lower_object(&whole)),
        given,
    ))
}

fn members(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    items: &mut Items,
    at: At,
) -> Result<Initial> {
    let body = layouts::body(builder.unit, class, at)?;
    let mut values = Vec::new();
    let mut designator = None;
    for field in &body.fields {
        if let Some(next) = items.front_mut() {
            next.designator.take_if(|name| *name == field.name);
        }
        if items.front().is_some_and(|next| next.designator.is_none()) {
            values.push(element(builder, &field.ty, items, at)?);
        } else if body.is_union && (field.default.is_none() || !items.is_empty()) {
            continue;
        } else {
            values.push(missing(builder, class, field, at)?);
        }
        if body.is_union {
            designator = (!field.name.is_empty()).then(|| naming::member(&field.name).into());
            break;
        }
    }
    let Class {
        is_vector,
        ref lowered,
        ..
    } = builder.unit.classes[class];
    if is_vector {
        return Ok(Initial::Value(Operand::rvalue(
            Kind::Class(class),
            Expr::new(ExprKind::Vector, values, lowered.clone()),
        )));
    }
    Ok(Initial::Braces(
        Expr::new(ExprKind::Braces(designator), values, lowered.clone()),
        0,
    ))
}

/// A member that the list leaves out.
fn missing(builder: &mut Builder<'_, '_>, class: Id<Class>, field: &Field, at: At) -> Result<Expr> {
    builder.unit.budget.spend(4);
    let mut initializer = Initializer::Direct(Vec::new());
    if let Some(default) = field.default {
        // The object that the list makes has no name yet, and the function's own `this` is another.
        let this = builder.frame.object.take();
        let read = parse::within(
            builder,
            builder.unit.classes[class].scope,
            default,
            expressions::initializer,
        );
        builder.frame.object = this;
        initializer = read?;
    }
    to_initial_expr(builder, &field.ty, initializer, at)
}

/// The next member or element. One that is an aggregate needs no braces of its own.
fn element(builder: &mut Builder<'_, '_>, ty: &Type, items: &mut Items, at: At) -> Result<Expr> {
    let value = &items[0].value;
    let takes_one_item = match ty.kind {
        _ if value.is_list() => true,
        Kind::Array(..) => is_text_for(ty, value),
        Kind::Class(class) => {
            layouts::body(builder.unit, class, at)?.fields.is_empty()
                || !classes::members_named(builder.unit, class, CONSTRUCTOR).is_empty()
                || routes::find(builder, value, ty, Custom::Implicit, at)?.is_some()
        }
        _ => true,
    };
    if takes_one_item && let Some(item) = items.pop_front() {
        return to_initial_expr(builder, ty, Initializer::Copy(item.value), at);
    }
    let initial = aggregate(builder, ty, items, at)?;
    to_expr(builder, initial, ty, at)
}

fn to_initial_expr(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    initializer: Initializer,
    at: At,
) -> Result<Expr> {
    let initial = initial(builder, ty, initializer, at)?;
    to_expr(builder, initial, ty, at)
}

/// What C takes after the `=` of a declaration.
pub fn to_expr(builder: &mut Builder<'_, '_>, initial: Initial, ty: &Type, at: At) -> Result<Expr> {
    match initial {
        Initial::Nothing => Ok(Expr::braces(Vec::new(), builder.unit.lower_object(ty))),
        Initial::Value(value) => places::read(builder, &value, at),
        Initial::Braces(expr, _) => Ok(expr),
    }
}

/// Whether it is a string literal that fills an array of this type.
fn is_text_for(ty: &Type, value: &Operand) -> bool {
    matches!(value.form, Form::Text(_))
        && ty.is_array()
        && ty
            .target()
            .and_then(Type::number)
            .is_some_and(|it| it.scalar().size_bytes() == 1)
}
