//! Says how objects are destroyed. `tree::lifetimes` puts that where their lives end.

use super::operand::{Form, Operand};
use super::{Builder, calls, construction, places};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, classes, functions, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, Stmt, StmtKind};
use crate::layout::Scalar;
use crate::syntax::Id;
use crate::text::names::n;

/// Whether the end of an object's life runs code.
pub fn is_needed(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<bool> {
    Ok(layouts::body_if_defined(unit, ty, at)?.is_some_and(|body| body.needs_destruction))
}

/// The statements that destroy an object.
pub fn destroy(builder: &mut Builder<'_, '_>, place: Operand, at: At) -> Result<Vec<Stmt>> {
    let _level = builder.unit.budget.descend(at)?;
    builder.unit.budget.spend(16);
    if !is_needed(builder.unit, &place.ty, at)? {
        return Ok(Vec::new());
    }
    let place = Operand::lvalue(place.ty.unqualified(), place.expr);
    match place.ty.kind {
        Kind::Class(class) => match classes::destructor(builder.unit, class) {
            Some(id) => {
                let function = functions::declared_by(builder.unit, id, Vec::new(), at)?;
                let call = calls::invoke(builder, function, vec![place], at)?;
                Ok(vec![call.expr.into()])
            }
            None => destroy_members(builder, &place.expr, class, at),
        },
        Kind::Array(_, Some(length)) => {
            construction::for_each_element(builder, &place.ty, 0, |builder, index| {
                let last = Expr::int(length - 1);
                let from_end = last.binary(n::MINUS, index, Scalar::UInt);
                destroy(builder, places::element(&place, from_end), at)
            })
        }
        _ => Ok(Vec::new()),
    }
}

/// Builds an explicit call of a destructor, `object.~T()`.
pub fn called(builder: &mut Builder<'_, '_>, object: &Operand, at: At) -> Result<Operand> {
    let this = builder.this_pointer(&object.ty);
    let place = Operand::lvalue(object.ty.clone(), Expr::variable(&this).dereference());
    let body = destroy(builder, place, at)?;
    let call = Expr::in_place(&this, body, places::address(builder, object, at)?);
    Ok(Operand::rvalue(Kind::Void, call.cast(tree::Kind::Void)))
}

/// Destroys the members and the bases of an object, last first.
pub fn destroy_members(
    builder: &mut Builder<'_, '_>,
    object: &Expr,
    class: Id<Class>,
    at: At,
) -> Result<Vec<Stmt>> {
    let body = layouts::body(builder.unit, class, at)?;
    if body.is_union {
        return Ok(Vec::new());
    }
    let mut statements = Vec::new();
    for field in body.fields.iter().rev() {
        if field.anonymous_class().is_none() {
            let place = places::member_to_initialize(builder.unit, object, field);
            statements.extend(destroy(builder, place, at)?);
        }
    }
    Ok(statements)
}

/// The statement that has these run at the end of its scope, if there are any.
pub fn deferred(builder: &mut Builder<'_, '_>, destruction: Vec<Stmt>) -> Option<Stmt> {
    if destruction.is_empty() {
        return None;
    }
    builder.frame.destroys = true;
    Some(StmtKind::Defer(destruction.into()).into())
}

/// The object that a constructor's call makes. Unless something gives the call another first operand, or takes the
/// object [over](taken_over), that is a temporary, and ends with its full expression.
pub fn constructed(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    call: Expr,
    at: At,
) -> Result<Operand> {
    let mut address = call.clone();
    if builder.is_in_code() {
        let place = Operand::lvalue(ty.clone(), call.operands[0].clone().dereference());
        let destruction = destroy(builder, place, at)?;
        if !destruction.is_empty() {
            builder.frame.destroys = true;
            let kind = ExprKind::Temporary(destruction.into());
            address = Expr::new(kind, vec![address], call.ty.clone());
        }
    }
    Ok(Operand::rvalue(ty.clone(), address.dereference()).with_form(Form::Constructed(call)))
}

/// The value of an object whose bytes move to another place, where its life goes on.
pub fn taken_over(builder: &mut Builder<'_, '_>, value: &Operand, at: At) -> Result<Expr> {
    match &value.form {
        Form::Constructed(call) => Ok(call.clone().dereference()),
        _ => places::read(builder, value, at),
    }
}
