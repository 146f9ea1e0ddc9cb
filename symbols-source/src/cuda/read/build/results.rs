//! Passes and returns objects whose bytes must not move, since they may point into themselves or be pointed to.
//!
//! Such an argument is passed by its address. A function with such a result returns nothing, and makes the result at an
//! address that is its last parameter.
//!
//! ```text
//! Stack one() { return Stack(1); }      void one(Stack *result) { construct(result, 1); }
//! Stack stack = one();                  Stack stack; one(&stack);
//! ```

use std::rc::Rc;

use super::initializers::Initial;
use super::operand::Operand;
use super::sequences::UserConversions;
use super::{Builder, construction, conversions};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::types::Type;
use crate::cuda::read::unit::{Unit, layouts};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, Stmt, StmtKind, Variable};

/// Whether objects of this type stay where they are made.
pub fn stays_in_place(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<bool> {
    let body = layouts::body_if_defined(unit, ty, at)?;
    Ok(body.is_some_and(|it| it.needs_destruction || (it.has_own_copying && it.holds_pointer)))
}

/// The type by which a parameter is passed. The caller destroys an argument.
pub fn passed_type(unit: &mut Unit<'_>, parameter: &Type, at: At) -> Result<Type> {
    Ok(if stays_in_place(unit, parameter, at)? {
        parameter.reference(false)
    } else {
        parameter.clone()
    })
}

/// What a call gives whose function returns this type. `first` is evaluated before it.
pub fn of_call(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    first: Option<Expr>,
    call: Expr,
    at: At,
) -> Result<Operand> {
    if !stays_in_place(builder.unit, ty, at)? {
        let call = match first {
            Some(first) => first.then(call),
            None => call,
        };
        return Ok(Operand::returned(ty, call));
    }
    construction::in_place(builder, ty, at, |_, place| {
        let mut operands = call.operands.clone();
        operands.push(place.expr.address());
        let call = Expr::new(call.kind.clone(), operands, tree::Kind::Void).located(at);
        Ok(first.into_iter().chain([call]).map(Stmt::from).collect())
    })
}

fn address(builder: &mut Builder<'_, '_>, ty: &Type) -> Rc<Variable> {
    let address = match builder.frame.result_address.take() {
        Some(known) => known,
        None => Rc::new(builder.local_variable("result", &ty.unqualified().pointer())),
    };
    builder.frame.result_address.insert(address).clone()
}

/// The result of the function that is being built, whose type stays in place.
pub fn place(builder: &mut Builder<'_, '_>, ty: &Type) -> Operand {
    Operand::lvalue(
        ty.clone(),
        Expr::variable(&address(builder, ty)).dereference(),
    )
}

/// The statements with which a function whose result has this type returns a value.
pub fn returning(
    builder: &mut Builder<'_, '_>,
    value: Operand,
    ty: &Type,
    at: At,
) -> Result<Vec<Stmt>> {
    if !stays_in_place(builder.unit, ty, at)? {
        let value = conversions::initial_value(builder, value, ty, at)?;
        return Ok(vec![Stmt::new(StmtKind::Return(Some(value)), at)]);
    }
    let value = conversions::convert(builder, value, ty, UserConversions::Implicit, at)?;
    let place = place(builder, &ty.unqualified());
    Ok(vec![
        construction::store(builder, place, Initial::Value(value), at)?,
        Stmt::new(StmtKind::Return(None), at),
    ])
}

/// The type that the function which is being built has as its result in the tree. Adds any parameter that this needs.
pub fn lowered(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    parameters: &mut Vec<Rc<Variable>>,
    at: At,
) -> Result<tree::Type> {
    if stays_in_place(builder.unit, ty, at)? {
        parameters.push(address(builder, ty));
        return Ok(tree::Kind::Void.into());
    }
    Ok(builder.unit.lower(&ty.unqualified()))
}
