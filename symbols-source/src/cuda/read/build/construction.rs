//! Makes objects where they lie, so that each part may point to itself.
//!
//! A constructor takes the address of its object as its first argument, and returns it. An expression such as `T(1)` is
//! first built as a call that makes a temporary, and is marked [`Form::Constructed`]. If it turns out to initialise a
//! variable or a member, the call gets that address instead. This is C++'s guaranteed copy elision.
//!
//! ```text
//! use(T(1));        use(construct(&temporary, 1));
//! T t = T(1);       T t; construct(&t, 1);
//! ```

use std::rc::Rc;

use super::initializers::{Initial, Initializer};
use super::operand::{Form, Operand};
use super::overloads::Call;
use super::{Builder, bit_fields, calls, destruction, initializers, overloads, places};
use crate::cuda::failure::Result;
use crate::cuda::read::parse;
use crate::cuda::read::parse::expressions;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{Unit, bases, classes, definitions, layouts};
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Stmt, StmtKind, Variable};
use crate::layout::Scalar;
use crate::syntax::Id;
use crate::text::names::n;

/// One of the `name(...)` after a constructor's parameters.
#[derive(Clone)]
pub struct MemberInitializer {
    /// The name of the field that it initialises.
    pub name: String,
    pub initializer: Initializer,
    pub at: At,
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
    let chosen = overloads::choose(builder, &constructors, Call::new(at, &[]))?;
    Ok(chosen.map(|chosen| chosen.function))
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
        Initial::Value(array) if array.ty.is_array() => Ok(Operand::lvalue(array.ty, array.expr)),
        Initial::Value(value) => Ok(value),
        initial => {
            let lowered = builder.unit.lower_object(&initial.complete(ty.clone()));
            let braces = initializers::to_expr(builder, initial, ty, at)?;
            let literal = Expr::new(ExprKind::Literal, vec![braces], lowered);
            // C's compound literals are lvalues, and only so can an array be used.
            Ok(Operand {
                is_lvalue: ty.is_array(),
                ..Operand::rvalue(ty.clone(), literal)
            })
        }
    }
}

/// An object that these statements make, wherever it is wanted. `make` is given its place.
pub fn in_place<'a>(
    builder: &mut Builder<'_, 'a>,
    ty: &Type,
    at: At,
    make: impl FnOnce(&mut Builder<'_, 'a>, Operand) -> Result<Vec<Stmt>>,
) -> Result<Operand> {
    let this = builder.this_pointer(ty);
    let place = Operand::lvalue(ty.unqualified(), Expr::variable(&this).dereference());
    let body = make(builder, place)?;
    made_by(builder, ty, &this, body, at)
}

/// An object that these statements make through the pointer `this`, wherever it is wanted.
pub fn made_by(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    this: &Rc<Variable>,
    body: Vec<Stmt>,
    at: At,
) -> Result<Operand> {
    let address = builder.temporary(ty, at)?.address();
    destruction::constructed(
        builder,
        &ty.unqualified(),
        Expr::in_place(this, body, address),
        at,
    )
}

/// An object whose life goes on in the bytes of this value.
pub fn from_bytes(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    value: Expr,
    at: At,
) -> Result<Operand> {
    in_place(builder, ty, at, |_, place| {
        Ok(vec![place.expr.assign(value).into()])
    })
}

/// Makes an object of a class by a constructor, which it may have inherited, or by a conversion function.
pub fn by_function(
    builder: &mut Builder<'_, '_>,
    class: Id<Class>,
    function: Id<Function>,
    values: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let id = builder.unit.functions[function].item;
    let is_constructor = builder.unit.item(id).name == CONSTRUCTOR;
    let owner = match builder.unit.owner(id) {
        Some(owner) if is_constructor && owner != class => owner,
        _ => return calls::invoke(builder, function, values, at),
    };
    // An inherited constructor makes its base, and the other parts are initialised by default.
    let position = bases::step_towards(builder.unit, class, owner, at)?;
    let base = builder.unit.classes[class].bases[position].class;
    let body = layouts::body(builder.unit, class, at)?;
    let listed = MemberInitializer {
        name: body.fields[position].name.clone(),
        initializer: Initializer::Copy(by_function(builder, base, function, values, at)?),
        at,
    };
    let ty = Kind::Class(class).into();
    in_place(builder, &ty, at, |builder, object| {
        members_of(builder, object, class, &[listed], at)
    })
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
    store(builder, place, initial, at).map(|statement| vec![statement])
}

/// The statements that initialise an object that exists from one value, which may be an array.
pub fn copy_into(
    builder: &mut Builder<'_, '_>,
    place: Operand,
    value: Operand,
    at: At,
) -> Result<Vec<Stmt>> {
    let _level = builder.unit.budget.descend(at)?;
    if !place.ty.is_array() {
        return initialize(builder, place, Initializer::Copy(value), at);
    }
    for_each_element(builder, &place.ty, 0, |builder, index| {
        let [place, value] = [&place, &value].map(|array| places::element(array, index.clone()));
        copy_into(builder, place, value, at)
    })
}

/// The statement that gives an object what its initialiser has come to.
pub fn store(
    builder: &mut Builder<'_, '_>,
    place: Operand,
    initial: Initial,
    at: At,
) -> Result<Stmt> {
    let is_empty = match place.ty.class() {
        Some(class) => layouts::body(builder.unit, class, at)?.is_empty,
        None => false,
    };
    if let Some(call) = initial.construction() {
        let call = call.with_first_operand(place.expr.address());
        return Ok(Stmt::new(StmtKind::Expr(call), at));
    }
    let statement = match (initial, &place.form) {
        (Initial::Value(value), Form::Bits(field)) => {
            bit_fields::assign(builder, &place.ty, field, None, value, at)?
                .expr
                .into()
        }
        // It may be a base, whose one byte belongs to another part of the object.
        (Initial::Value(value), _) if is_empty => value.expr.into(),
        _ if is_empty => StmtKind::Block(Vec::new()).into(),
        (initial, _) => {
            let value = initializers::to_expr(builder, initial, &place.ty, at)?;
            Stmt::initialize(place.expr, value, &mut builder.unit.program.names)
        }
    };
    Ok(Stmt { at, ..statement })
}

/// A loop over the elements of an array from `first` on. `each` is given the index.
pub fn for_each_element<'a>(
    builder: &mut Builder<'_, 'a>,
    array: &Type,
    first: usize,
    each: impl FnOnce(&mut Builder<'_, 'a>, Expr) -> Result<Vec<Stmt>>,
) -> Result<Vec<Stmt>> {
    let Kind::Array(_, Some(length)) = array.kind else {
        return Ok(Vec::new());
    };
    let counter = Rc::new(builder.local_variable("index", &Number::UInt.into()));
    let mut index = Expr::variable(&counter);
    if first > 0 {
        index = index.binary(n::PLUS, Expr::int(first), Scalar::UInt);
    }
    let body = each(builder, index)?;
    Ok(vec![Stmt::counted_loop(
        &counter,
        length - first,
        body,
        None,
    )])
}

fn by_default(builder: &mut Builder<'_, '_>, place: Operand, at: At) -> Result<Vec<Stmt>> {
    let _level = builder.unit.budget.descend(at)?;
    if !is_needed(builder, &place.ty, at)? {
        return Ok(Vec::new());
    }
    match place.ty.kind {
        Kind::Array(..) => for_each_element(builder, &place.ty, 0, |builder, index| {
            by_default(builder, places::element(&place, index), at)
        }),
        Kind::Class(class) if default_constructor(builder, class, at)?.is_none() => {
            members_of(builder, place, class, &[], at)
        }
        _ => initialize(builder, place, Initializer::Direct(Vec::new()), at),
    }
}

/// Initialises the members of an object that is not the function's own `this`.
fn members_of(
    builder: &mut Builder<'_, '_>,
    object: Operand,
    class: Id<Class>,
    listed: &[MemberInitializer],
    at: At,
) -> Result<Vec<Stmt>> {
    let object = Operand::lvalue(object.ty.unqualified(), object.expr);
    let this = builder.frame.object.replace(object.clone());
    let statements = members(builder, &object.expr, class, listed, at);
    builder.frame.object = this;
    statements
}

/// Initialises each base and member in turn. `class` is the object's, or that of an anonymous member of it.
pub fn members(
    builder: &mut Builder<'_, '_>,
    object: &Expr,
    class: Id<Class>,
    listed: &[MemberInitializer],
    at: At,
) -> Result<Vec<Stmt>> {
    let body = layouts::body(builder.unit, class, at)?;
    let given = |field: &Field| listed.iter().find(|it| it.name == field.name);
    let is_member_chosen = body.is_union && body.fields.iter().any(|field| given(field).is_some());
    let mut statements = Vec::new();
    for field in &body.fields {
        if let Some(inner) = field.anonymous_class() {
            statements.extend(members(builder, object, inner, listed, at)?);
            continue;
        }
        let initializer = match (given(field), field.default) {
            (Some(own), _) => own.initializer.clone(),
            (None, Some(default)) if !is_member_chosen => {
                let scope = builder.unit.classes[class].scope;
                parse::within(builder, scope, default, expressions::initializer)?
            }
            _ if body.is_union => continue,
            _ => Initializer::Default,
        };
        let place = places::member_to_initialize(builder.unit, object, field);
        let at = given(field).map_or(at, |own| own.at);
        statements.extend(initialize(builder, place, initializer, at)?);
    }
    Ok(statements)
}
