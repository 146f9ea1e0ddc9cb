//! Evaluates constant expressions that call `constexpr` functions or read `constexpr` objects.
//!
//! Plain arithmetic is folded while its tree is built. For the rest, the tree is built as if for the device, and then
//! interpreted. The interpreter has no bytes: its memory is a list of cells, and a pointer is a cell and a path of
//! members and elements. So a cast that would reinterpret memory stops it, as it would stop a compiler.

mod data;
mod expressions;
mod interpreter;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::data::Datum;
use self::interpreter::Interpreter;
use super::Unit;
use super::functions::Function;
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, Storage, Variable};
use crate::syntax::{Id, Value};

/// What the unit knows at compile time.
#[derive(Default)]
pub struct Constants {
    /// The variables that never change, by their identity, each with its initialiser.
    objects: FxHashMap<*const Variable, (Rc<Variable>, Expr)>,
    /// The values of those that have been read, and hold no addresses.
    values: FxHashMap<*const Variable, Datum>,
    /// What first stopped an evaluation, since a constant was last asked for.
    pub obstacle: Option<Failure>,
}

impl Constants {
    pub fn add_object(&mut self, variable: &Rc<Variable>, initial: Expr) {
        self.objects
            .insert(Rc::as_ptr(variable), (variable.clone(), initial));
    }
}

/// Runs the interpreter. Returns `None` if the expression is no constant, so that the device has to evaluate it.
fn attempt<T>(
    unit: &mut Unit<'_>,
    at: At,
    run: impl FnOnce(&mut Interpreter<'_, '_>) -> Result<T>,
) -> Result<Option<T>> {
    match run(&mut Interpreter::new(unit, at)) {
        Ok(value) => Ok(Some(value)),
        Err(failure) if failure.cause == Cause::Exhausted => Err(failure),
        Err(failure) => {
            unit.constants.obstacle.get_or_insert(failure);
            Ok(None)
        }
    }
}

/// The result of a call with these arguments.
pub fn call(
    unit: &mut Unit<'_>,
    function: Id<Function>,
    arguments: &[Value],
    at: At,
) -> Result<Option<Value>> {
    attempt(unit, at, |interpreter| {
        interpreter.call_with_numbers(function, arguments)
    })
}

/// The value of an expression that is a number.
pub fn number(unit: &mut Unit<'_>, expr: &Expr, at: At) -> Result<Option<Value>> {
    attempt(unit, at, |interpreter| interpreter.number(expr))
}

/// The initialiser of a variable that no code sets, with all that needs code worked out. `None` if that cannot be done.
pub fn initializer(
    unit: &mut Unit<'_>,
    expr: &Expr,
    ty: &tree::Type,
    at: At,
) -> Result<Option<Expr>> {
    if !expr.contains(&is_for_interpreter) || (ty.is_pointer() && !expr.contains(&is_code)) {
        return Ok(Some(expr.clone()));
    }
    if let ExprKind::Literal = expr.kind {
        return initializer(unit, &expr.operands[0], ty, at);
    }
    if !matches!(expr.kind, ExprKind::Braces(_) | ExprKind::Repeated(_)) {
        let known = attempt(unit, at, |interpreter| interpreter.initializer(expr, ty))?;
        return Ok(known.or_else(|| (!expr.contains(&is_code)).then(|| expr.clone())));
    }
    let mut items = Vec::new();
    for (position, item) in expr.operands.iter().enumerate() {
        let own = match expr.kind {
            ExprKind::Braces(None) => data::part_type(&unit.program, ty, position),
            ExprKind::Repeated(_) => Some(ty.clone()),
            _ => None,
        };
        let Some(item) = initializer(unit, item, own.as_ref().unwrap_or(&item.ty), at)? else {
            return Ok(None);
        };
        items.push(item);
    }
    Ok(Some(expr.with_operands(items)))
}

/// Whether only a running thread could evaluate the expression itself.
fn is_code(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(_) | ExprKind::Statements(_) | ExprKind::Primitive(_) => true,
        ExprKind::Native(name) => name.starts_with("get_"),
        ExprKind::Variable(variable) => variable.storage == Storage::Automatic,
        _ => expr.is_update(),
    }
}

/// Whether the expression is code, or reads a constant that the interpreter may know.
fn is_for_interpreter(expr: &Expr) -> bool {
    is_code(expr) || matches!(&expr.kind, ExprKind::Variable(variable) if variable.ty.is_const)
}
