//! Reads, writes and takes the addresses of operands, also where C++ has an lvalue and C has none.
//!
//! An assignment, a conditional and a comma are lvalues only in C++. An operand's [`Form`] remembers how it was made, so
//! that its address can be built from those of its parts:
//!
//! ```text
//! (c ? a : b) = 1;       *(c ? &a : &b) = 1;
//! f(x += 2);             f((held = &x, *held += 2, held));       where `f` takes a reference
//! ```

use super::operand::{Entity, Form, Operand};
use super::{Builder, bit_fields, intrinsics, upcasts};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::layouts::{Field, FieldKind};
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, classes, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::layout::Scalar;
use crate::syntax::Id;
use crate::text::names::n;

/// The tree of its value.
pub fn read(builder: &mut Builder<'_, '_>, operand: &Operand, at: At) -> Result<Expr> {
    match &operand.form {
        Form::Texture(_) => Err(Failure::refused(
            at,
            "storing a texture or a surface, or computing with one,",
        )),
        Form::State(path) => Err(Failure::invalid(
            at,
            format!("`{path}` is program state, so only its fields can be used"),
        )),
        Form::Overloads(_) => Err(Failure::invalid(
            at,
            "nothing here says which of several functions is meant",
        )),
        Form::List(_) => Err(Failure::invalid(at, "a list in braces cannot be used here")),
        Form::Member(..) | Form::Choice(..) | Form::After(..)
            if operand.ty.is_array() && operand.is_lvalue =>
        {
            place(builder, operand, at)
        }
        _ => Ok(operand.value()),
    }
}

/// The tree of an lvalue that C can assign to.
pub fn place(builder: &mut Builder<'_, '_>, operand: &Operand, at: At) -> Result<Expr> {
    match operand.form {
        Form::Plain | Form::Text(_) | Form::Expiring => Ok(operand.expr.clone()),
        // This also goes for a lane. To set it by its name would write the whole vector, over what other threads have set.
        _ => Ok(address(builder, operand, at)?.dereference()),
    }
}

/// A pointer to it. An rvalue gets a temporary.
pub fn address(builder: &mut Builder<'_, '_>, operand: &Operand, at: At) -> Result<Expr> {
    let Operand { ty, expr, .. } = operand;
    let pointer = builder.unit.lower(&ty.pointer());
    Ok(match &operand.form {
        Form::Constructed(_) => expr.clone().address(),
        Form::Function => operand.value(),
        Form::Texture(_) | Form::State(_) | Form::Overloads(_) => {
            return read(builder, operand, at);
        }
        _ if ty.is_array() && !operand.is_lvalue => {
            return Err(Failure::refused(at, "a reference to a temporary array"));
        }
        _ if operand.is_temporary() || matches!(operand.form, Form::Bits(_)) => {
            let temporary = builder.temporary(ty, at)?;
            temporary
                .clone()
                .assign(operand.value())
                .then(temporary.address())
        }
        Form::Lane(vector, lane) => {
            let first = address(builder, vector, at)?.cast(pointer.clone());
            first.binary(n::PLUS, Expr::int(*lane), pointer)
        }
        Form::Updated(target) => {
            let held = builder.temporary(&ty.pointer(), at)?;
            let first = held.clone().assign(address(builder, target, at)?);
            first
                .then(expr.with_first_operand(held.clone().dereference()))
                .then(held)
        }
        Form::Choice(test, branches) => {
            let then = address(builder, &branches[0], at)?;
            let otherwise = address(builder, &branches[1], at)?;
            test.clone().select(then, otherwise, pointer)
        }
        Form::After(first, rest) => first.clone().then(address(builder, rest, at)?),
        Form::Member(whole) => {
            let whole = address(builder, whole, at)?.dereference();
            expr.with_first_operand(whole).address()
        }
        // Such an array is held as a pointer to its first element.
        _ if matches!(ty.kind, Kind::Array(_, None)) => expr.clone().cast(pointer),
        // What a pointer leads to has that pointer for its address, which stays what it was.
        _ if matches!(expr.kind, ExprKind::Prefix(n::STAR)) => expr.clone().address(),
        _ => expr.clone().address().with_reference(true),
    })
}

/// Puts a temporary in the place of `value`, and returns the assignment that must come before.
pub fn evaluate_early(
    builder: &mut Builder<'_, '_>,
    value: &mut Expr,
    ty: &Type,
    at: At,
) -> Result<Expr> {
    let temporary = builder.temporary(ty, at)?;
    let early = std::mem::replace(value, temporary.clone());
    Ok(temporary.assign(early))
}

/// Whether it can matter which side of an assignment is evaluated first.
pub fn is_order_seen(left: &Expr, right: &Expr) -> bool {
    let is_computed = |part: &Expr| {
        matches!(
            part.kind,
            ExprKind::Index | ExprKind::Prefix(n::STAR) | ExprKind::Conditional
        )
    };
    left.has_effect || (right.has_effect && left.contains(&is_computed))
}

/// The data member `name` of an object of a class.
pub fn field(
    builder: &mut Builder<'_, '_>,
    object: Operand,
    class: Id<Class>,
    name: &str,
    at: At,
) -> Result<Operand> {
    let object = upcasts::to_base(builder, object, class, at)?;
    // It may be a member of an anonymous member.
    let mut waiting = vec![class];
    while let Some(inner) = waiting.pop() {
        let body = layouts::body(builder.unit, inner, at)?;
        if let Some(index) = body.fields.iter().position(|field| field.name == name) {
            let field = &body.fields[index];
            let entity = Entity::of(field.ty.clone());
            return Ok(Operand {
                entity: Some(entity.into()),
                ..access(builder, object, field, index, at)?
            });
        }
        waiting.extend(body.fields.iter().filter_map(Field::anonymous_class));
    }
    Err(classes::no_member(builder.unit, class, name, at))
}

/// An element of an array that is an lvalue, or is expiring.
pub fn element(array: &Operand, index: Expr) -> Operand {
    let ty = array.ty.target().unwrap_or(&array.ty).clone();
    let element = Operand::lvalue(ty, array.expr.clone().index(index));
    if array.is_lvalue {
        element
    } else {
        element.expiring()
    }
}

/// A base or a member of an object that is being made or destroyed. It has its declared type, even a reference's.
pub fn member_to_initialize(unit: &Unit<'_>, object: &Expr, field: &Field) -> Operand {
    let lowered = unit.lower_object(&field.ty);
    let place = match &field.kind {
        FieldKind::Bits(bits) => {
            return bit_fields::of(unit, object.clone(), &field.ty.unqualified(), bits);
        }
        FieldKind::Base { is_empty: true } => {
            let address = object.clone().address();
            upcasts::moved(address, n::PLUS, field.offset_bytes, lowered.pointer()).dereference()
        }
        _ if field.name.is_empty() => object.clone(),
        _ => object.clone().member(&naming::member(&field.name), lowered),
    };
    Operand::lvalue(field.ty.clone(), place)
}

/// A base or a member of an object. `index` is the field's position in its class.
pub fn access(
    builder: &mut Builder<'_, '_>,
    object: Operand,
    field: &Field,
    index: usize,
    at: At,
) -> Result<Operand> {
    if let Form::Position(function) = object.form {
        return Ok(Operand::rvalue(
            field.ty.clone(),
            intrinsics::position(function, index).cast(Scalar::UInt),
        ));
    }
    let ty = field.ty.add_qualifiers(
        object.ty.is_const && !field.is_mutable,
        object.ty.is_volatile,
    );
    let lowered = builder.unit.lower(&ty);
    match &field.kind {
        FieldKind::Bits(bits) => return bit_fields::access(builder, &object, &ty, bits, at),
        FieldKind::Base { is_empty: true } => {
            let whole = address(builder, &object, at)?;
            let base = upcasts::moved(whole, n::PLUS, field.offset_bytes, lowered.pointer());
            return Ok(Operand::returned(&ty.reference(!object.is_lvalue), base));
        }
        _ => {}
    }
    let member_of = |whole: Expr| {
        whole
            .member(&naming::member(&field.name), lowered)
            .located(at)
    };
    if field.is_mutable && object.ty.is_const {
        let changeable = builder.unit.lower(&object.ty.unqualified().pointer());
        let whole = address(builder, &object, at)?.cast(changeable);
        return Ok(Operand::named(&ty, member_of(whole.dereference())));
    }
    // An array is used through its address, so its object needs one.
    if ty.is_array() && !object.is_lvalue {
        let member = member_of(address(builder, &object, at)?.dereference());
        return Ok(Operand::rvalue(ty, member).expiring());
    }
    let member = Operand::named(&ty, member_of(object.expr.clone()));
    let is_lane = builder.unit.is_vector(&object.ty);
    let is_lvalue = object.is_lvalue;
    let form = match object.form {
        _ if ty.is_reference() => return Ok(member),
        _ if is_lane => Form::Lane(object.into(), index),
        Form::Expiring => Form::Expiring,
        Form::Plain if is_lvalue => Form::Plain,
        _ => Form::Member(object.into()),
    };
    Ok(Operand {
        is_lvalue,
        form,
        ..member
    })
}
