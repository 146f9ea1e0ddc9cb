//! Calls through pointers to functions, and the dispatchers that carry them out. [`super::function_pointers`] has the idea.

use std::rc::Rc;

use super::function_pointers::{Dispatcher, Target};
use super::operand::{Form, Operand};
use super::sequences::UserConversions;
use super::{Builder, Frame, calls, casts, conversions, places, results};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse::bodies;
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::describe::describe;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::Scopes;
use crate::cuda::read::unit::types::{FunctionType, Kind, Type};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, FunctionId, Linkage, Stmt, StmtKind};
use crate::layout::Scalar;
use crate::syntax::{Id, Value};
use crate::text::names::n;

/// Calls the function that a pointer leads to.
pub fn call(
    builder: &mut Builder<'_, '_>,
    pointer: Operand,
    ty: &Rc<FunctionType>,
    operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    if operands.len() != ty.parameters.len() {
        let message = format!(
            "a `{}` takes {} arguments, and not {}",
            describe(builder.unit, &pointer.ty),
            ty.parameters.len(),
            operands.len()
        );
        return Err(Failure::invalid(at, message));
    }
    let is_this =
        |target: &&Target| target.ty == *ty && pointer.integer() == Some(target.address.into());
    if let Some(known) = builder.unit.function_pointers.targets.iter().find(is_this) {
        return call_target(builder, known.function, operands, at);
    }
    let mut arguments = vec![places::read(builder, &pointer, at)?];
    for (operand, parameter) in operands.into_iter().zip(&ty.parameters) {
        let value =
            conversions::convert(builder, operand, parameter, UserConversions::Implicit, at)?;
        arguments.push(calls::argument(builder, &value, parameter, at)?);
    }
    let mut kind = ExprKind::Unevaluated;
    if !builder.mode.is_unevaluated {
        kind = ExprKind::Call(dispatcher(builder, ty, at)?);
    }
    let call = Expr::new(
        kind,
        arguments,
        builder.unit.lower(&ty.result.unqualified()),
    );
    results::of_call(builder, &ty.result, None, call.located(at), at)
}

fn call_target(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    mut operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let own = &builder.unit.functions[function];
    // A lambda with no captures does not look at its object.
    if let Some(lambda) = own.object.clone() {
        let object = builder.temporary(&lambda, at)?;
        operands.insert(0, Operand::lvalue(lambda, object));
    } else if builder.unit.takes_object(own.item) {
        operands.insert(0, Operand::absent());
    }
    calls::invoke(builder, function, operands, at)
}

fn dispatcher(builder: &mut Builder<'_, '_>, ty: &Rc<FunctionType>, at: At) -> Result<FunctionId> {
    let outside = || Failure::refused(at, "a call through a pointer outside a function");
    let caller = builder.frame.function.ok_or_else(outside)?;
    let unit = &mut *builder.unit;
    let mut dispatchers = unit.function_pointers.dispatchers.iter();
    let output = match dispatchers.find(|it| it.ty == *ty) {
        Some(known) => known.output,
        None => {
            let name = unit.spellings.ordinary.fresh("call_through_pointer", false);
            let function = tree::Function::new(name, unit.index(), at, Linkage::Internal);
            let output = unit.program.functions.push(function);
            unit.function_pointers.dispatchers.push(Dispatcher {
                ty: ty.clone(),
                output,
                at,
                caller,
            });
            output
        }
    };
    builder.frame.callees.push(output);
    Ok(output)
}

/// Gives each dispatcher a body for the targets that are known so far. Returns the functions that they call.
pub fn write_dispatchers(unit: &mut Unit<'_>) -> Result<Vec<FunctionId>> {
    let mut callees = Vec::new();
    for dispatcher in unit.function_pointers.dispatchers.clone() {
        let mut frame = Frame::of(dispatcher.caller);
        let mut builder = Builder::new(unit, &mut frame, Scopes::GLOBAL);
        let body = dispatch(&mut builder, &dispatcher)?;
        let body = bodies::finished(unit, &frame, body);
        unit.program.functions[dispatcher.output].body = Some(body.into());
        callees.extend(frame.callees);
    }
    Ok(callees)
}

/// Gives a dispatcher its parameters and its result, and returns its statements.
fn dispatch(builder: &mut Builder<'_, '_>, dispatcher: &Dispatcher) -> Result<Vec<Stmt>> {
    let &Dispatcher {
        ref ty, output, at, ..
    } = dispatcher;
    let pointer = Type::from(Kind::Function(ty.clone())).pointer();
    let pointer = Rc::new(builder.local_variable("pointer", &pointer));
    let mut parameters = vec![pointer.clone()];
    let mut operands = Vec::new();
    for parameter in &ty.parameters {
        let passed = results::passed_type(builder.unit, parameter, at)?;
        let variable = Rc::new(builder.local_variable("argument", &passed));
        let argument = Expr::variable(&variable);
        operands.push(if passed == *parameter {
            Operand::returned(parameter, argument)
        } else {
            // The caller has made it, and will destroy it.
            Operand::rvalue(parameter.clone(), argument.clone().dereference())
                .with_form(Form::Constructed(argument))
        });
        parameters.push(variable);
    }
    let result = results::lowered(builder, &ty.result, &mut parameters, at)?;
    let mut body = Vec::new();
    for target in builder.unit.function_pointers.targets.clone() {
        if target.ty != *ty {
            continue;
        }
        let called = call_target(builder, target.function, operands.clone(), at)?;
        let arm = if ty.result.kind == Kind::Void {
            vec![
                casts::discarded(&called).into(),
                StmtKind::Return(None).into(),
            ]
        } else {
            results::returning(builder, called, &ty.result, at)?
        };
        let address = Expr::constant(Value::Integer(target.address.into(), Scalar::ULong));
        body.push(Stmt::when(
            Expr::variable(&pointer).compare(n::EQ, address),
            arm,
        ));
    }
    body.extend(stop_with_fault(builder, at)?);
    let unreached = if result.is_void() {
        None
    } else {
        Some(Expr::zero(&result))
    };
    body.push(StmtKind::Return(unreached).into());
    let function = &mut builder.unit.program.functions[output];
    function.parameters = parameters;
    function.result = result;
    Ok(body)
}

/// The statements that run if a pointer is none of the targets.
fn stop_with_fault(builder: &mut Builder<'_, '_>, at: At) -> Result<Vec<Stmt>> {
    let message =
        Operand::text(b"a pointer that leads to no function of its type was called".into());
    let record = calls::built_in(builder, "__record_fault", &[], vec![message], at)?;
    let stop = calls::built_in(builder, "__stop_thread", &[], Vec::new(), at)?;
    let calls = [record, stop].into_iter().flatten();
    Ok(calls.map(|call| Stmt::from(call.expr)).collect())
}
