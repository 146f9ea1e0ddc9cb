//! Calls of functions, member functions and overloaded operators.

use super::operand::{Form, Operand};
use super::overloads::Call;
use super::sequences::UserConversions;
use super::{
    Builder, adl, assignments, conversions, destruction, extremes, intrinsics, overloads, pixels,
    places, results, upcasts,
};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::parse;
use crate::cuda::read::parse::expressions;
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::unit::describe::{describe_function, title};
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::{Found, Scopes};
use crate::cuda::read::unit::types::{Argument, Number, Type};
use crate::cuda::read::unit::{access, classes, constants, functions, layouts, lookup};
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind};
use crate::syntax::{Id, Value};

/// Calls what a name leads to. `object` is what stands before its `.` or `->`.
pub fn by_name<'a>(
    builder: &mut Builder<'_, 'a>,
    named: &Named<'a>,
    object: Option<Operand>,
    mut operands: Vec<Operand>,
) -> Result<Operand> {
    let Named { at, name, .. } = *named;
    let mut items = named.functions();
    // `Base::operator=(other)` can choose the implicit assignment operator, which the reader has no function for.
    if name == "="
        && let [value] = &operands[..]
        && let Some(class) = named.class
        && let Some(object) = object.clone().or(builder.object_of(class))
    {
        let part = upcasts::to_qualifier(builder, object, named)?;
        return assignments::assign(builder, name, [part, value.clone()], at);
    }
    match items.first().and_then(|&id| builder.unit.owner(id)) {
        Some(class) => {
            let mut object = object
                .or(builder.object_of(class))
                .unwrap_or_else(Operand::absent);
            if items
                .iter()
                .any(|&id| !builder.unit.item(id).flags.is_static)
            {
                object = upcasts::to_qualifier(builder, object, named)?;
            }
            operands.insert(0, object);
        }
        None if !named.is_qualified => items.extend(adl::associated(builder, name, &operands, at)),
        None => {}
    }
    let call = Call {
        arguments: named.arguments.as_deref(),
        ..Call::new(at, &operands)
    };
    match overloads::choose(builder, &items, call)? {
        Some(chosen) => match fast_form(builder, chosen.function, &operands, at)? {
            Some(result) => Ok(result),
            None => invoke(builder, chosen.function, operands, at),
        },
        None if intrinsics::is_function(name) => intrinsics::call(builder, named, operands),
        None if items.is_empty() => Err(lookup::undeclared(builder.unit, name, at)),
        None => Err(overloads::no_overload(builder.unit, name, &items, call)),
    }
}

/// Calls the object's member of this name, or if it has none the function that argument-dependent lookup finds.
/// Range-based `for` and structured bindings make such calls.
pub fn member_or_associated<'a>(
    builder: &mut Builder<'_, 'a>,
    mut named: Named<'a>,
    object: Operand,
) -> Result<Operand> {
    let members = match object.ty.class() {
        Some(class) => classes::visible_members(builder.unit, class, named.name, named.at)?,
        None => Vec::new(),
    };
    if members.is_empty() {
        return by_name(builder, &named, None, vec![object]);
    }
    named.found = Some(Found::Functions(members));
    by_name(builder, &named, Some(object), Vec::new())
}

/// Under `--use_fast_math`, makes the program's call of `sinf` or the like one of `__sinf`.
fn fast_form(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    operands: &[Operand],
    at: At,
) -> Result<Option<Operand>> {
    const FAST: [&str; 9] = [
        "sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10", "pow",
    ];
    let unit = &*builder.unit;
    if !unit.settings.nvcc.is_fast || builder.frame.function.is_none() {
        return Ok(None);
    }
    let item = unit.item_of(function);
    let stem = item.name.trim_end_matches('f');
    let is_replaced = FAST.contains(&stem)
        && unit.functions[function].result.number() == Some(Number::Float)
        && unit.tokens.is_built_in(item.name_at)
        && !unit.tokens.is_built_in(at);
    if !is_replaced {
        return Ok(None);
    }
    built_in(builder, &format!("__{stem}f"), &[], operands.to_vec(), at)
}

/// Calls a function of CUDA's own header, if one of this name takes these template arguments and operands.
pub fn built_in(
    builder: &mut Builder<'_, '_>,
    name: &str,
    types: &[Type],
    operands: Vec<Operand>,
    at: At,
) -> Result<Option<Operand>> {
    let items = builder
        .unit
        .scopes
        .functions(Scopes::BUILT_IN, name, At::MAX);
    let arguments: Vec<_> = types.iter().cloned().map(Argument::Type).collect();
    let call = Call {
        arguments: (!types.is_empty()).then_some(&arguments[..]),
        ..Call::new(at, &operands)
    };
    match overloads::choose(builder, &items, call)? {
        Some(chosen) => invoke(builder, chosen.function, operands, at).map(Some),
        None => Ok(None),
    }
}

/// Calls a function that has been chosen for these operands. For a member function other than a constructor, the first
/// operand is the object, even if the function is static.
pub fn invoke(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    mut operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    check_callable(builder, function, at)?;
    let own = &builder.unit.functions[function];
    if !builder.unit.takes_object(own.item) {
        return call(builder, function, None, operands, at);
    }
    let is_static = own.object.is_none();
    let object = operands.remove(0);
    if is_static {
        return Ok(call(builder, function, None, operands, at)?.after_object(&object));
    }
    if matches!(object.form, Form::Absent) {
        return Err(Failure::invalid(
            at,
            format!("`{}` needs an object", title(builder.unit, function)),
        ));
    }
    let object = match builder.unit.owner(builder.unit.functions[function].item) {
        Some(class) => upcasts::to_base(builder, object, class, at)?,
        None => object,
    };
    call(builder, function, Some(object), operands, at)
}

fn check_callable(builder: &Builder<'_, '_>, function: Id<Function>, at: At) -> Result<()> {
    let unit = &*builder.unit;
    let flags = unit.item_of(function).flags;
    if flags.is_deleted {
        return Err(Failure::invalid(
            at,
            format!("`{}` is deleted", describe_function(unit, function)),
        ));
    }
    if flags.is_kernel {
        return Err(Failure::refused(
            at,
            "dynamic parallelism, a call of a kernel,",
        ));
    }
    access::check(builder, unit.functions[function].item, at)?;
    let needs_ptx = unit.functions[function].attributes.needs_ptx && !builder.mode.is_unevaluated;
    if needs_ptx && !unit.device().has_ptx {
        return Err(builder.needs_ptx(at, &format!("`{}`", title(unit, function))));
    }
    Ok(())
}

/// Converts the arguments and builds the call, or gives its value if a constant is wanted and it has one.
fn call(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    object: Option<Operand>,
    operands: Vec<Operand>,
    at: At,
) -> Result<Operand> {
    let values = convert_arguments(builder, function, operands, at)?;
    if let Some(name) = extremes::name_of(builder.unit, function) {
        return extremes::call(builder, name, values, at);
    }
    let mut result = builder.result_of(function, at)?;
    if let Some(constant) = evaluate(builder, function, &values, &result, at)? {
        return Ok(constant);
    }
    let callee = callee(builder, function, at)?;
    let mut arguments = Vec::new();
    let is_constructor = builder.unit.item_of(function).name == CONSTRUCTOR;
    // A constructor takes and returns `this`, which here points to a new temporary.
    if is_constructor && let Some(ty) = result.target() {
        arguments.push(builder.temporary(ty, at)?.address());
    }
    if let Some(object) = object {
        arguments.push(places::address(builder, &object, at)?);
    }
    for (position, value) in values.iter().enumerate() {
        arguments.push(pass(builder, function, position, value, at)?);
    }
    if result.class().is_some() {
        layouts::layout(builder.unit, &result, at)?;
    } else {
        result = result.unqualified();
    }
    let first = right_side_first(builder, function, &mut arguments, at)?;
    let lowered = builder.unit.lower(&result.unqualified());
    let is_native = matches!(callee, ExprKind::Native(_) | ExprKind::Macro(_));
    let mut expr = Expr::new(callee, arguments, lowered.clone()).located(at);
    if is_native && builder.unit.stored_number(&result).is_some() {
        // OpenCL C's function may give another type, as `abs` does.
        expr = expr.cast(lowered);
    }
    match result.target() {
        Some(ty) if is_constructor => destruction::constructed(builder, ty, expr, at),
        _ => results::of_call(builder, &result, first, expr, at),
    }
}

/// The tree that passes a value which has its parameter's type.
pub fn argument(
    builder: &mut Builder<'_, '_>,
    value: &Operand,
    parameter: &Type,
    at: At,
) -> Result<Expr> {
    if results::passed_type(builder.unit, parameter, at)?.is_reference() {
        places::address(builder, value, at)
    } else {
        places::read(builder, value, at)
    }
}

/// Adds the default arguments, and converts each to its parameter's type.
fn convert_arguments(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    mut operands: Vec<Operand>,
    at: At,
) -> Result<Vec<Operand>> {
    let own = &builder.unit.functions[function];
    let scope = own.scope;
    let signature = own.signature.clone();
    for default in own.defaults.clone().into_iter().skip(operands.len()) {
        let default = default.ok_or_else(|| Failure::invalid(at, "an argument is missing"))?;
        operands.push(parse::within(builder, scope, default, expressions::clause)?);
    }
    let pairs = operands.into_iter().zip(&signature.parameters);
    pairs
        .map(|(operand, parameter)| {
            conversions::convert(
                builder,
                operand,
                &parameter.ty,
                UserConversions::Implicit,
                at,
            )
        })
        .collect()
}

/// The call's result, if a constant is wanted and it gives one.
fn evaluate(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    values: &[Operand],
    result: &Type,
    at: At,
) -> Result<Option<Operand>> {
    let unit = &mut *builder.unit;
    let own = &unit.functions[function];
    let is_value = |ty: &Type| !ty.is_reference() || ty.referred().is_const;
    let is_evaluated = builder.mode.wants_constant
        && !builder.mode.is_unevaluated
        && unit.item_of(function).flags.is_constexpr
        && own.object.is_none()
        && unit.stored_number(result.referred()).is_some()
        && is_value(result)
        && own
            .signature
            .parameters
            .iter()
            .all(|parameter| is_value(&parameter.ty));
    if !is_evaluated {
        return Ok(None);
    }
    let numbers: Option<Vec<Value>> = values.iter().map(|value| value.constant).collect();
    let Some(numbers) = numbers else {
        return Ok(None);
    };
    let value = constants::call(unit, function, &numbers, at)?;
    Ok(value.map(|value| Operand::known(result.referred().unqualified(), value)))
}

/// The kind of expression that calls the function.
fn callee(builder: &mut Builder<'_, '_>, function: Id<Function>, at: At) -> Result<ExprKind> {
    let attributes = &builder.unit.functions[function].attributes;
    if let Some(name) = &attributes.opencl {
        // These names are the driver's constants, such as `memory_order_seq_cst`, which the header declares as functions.
        if name.starts_with(char::is_uppercase) || name.starts_with("memory_") {
            return Ok(ExprKind::Macro(name.clone()));
        }
        return Ok(ExprKind::Native(name.clone()));
    }
    if builder.mode.is_unevaluated {
        return Ok(ExprKind::Unevaluated);
    }
    builder.require_function(at)?;
    // A primitive's body is for a device that has warps.
    let uses_body =
        builder.unit.settings.has_warps && builder.unit.item_of(function).body.is_some();
    if let Some(primitive) = attributes.primitive
        && !uses_body
    {
        return Ok(ExprKind::Primitive(primitive));
    }
    let callee = functions::reach(builder.unit, function, builder.frame.function, at)?;
    builder.frame.callees.push(callee);
    Ok(ExprKind::Call(callee))
}

/// The tree of one argument, which has its parameter's type.
fn pass(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    position: usize,
    value: &Operand,
    at: At,
) -> Result<Expr> {
    if builder.mode.is_unevaluated {
        return Ok(Expr::unevaluated());
    }
    let own = &builder.unit.functions[function];
    if let Some(&Some(parameter)) = own.textures.get(position) {
        let given = pixels::texture_of(value, at)?;
        builder.unit.textures.pass(given, parameter, at)?;
        return Ok(value.expr.clone());
    }
    let ty = &own.signature.parameters[position].ty;
    // OpenCL C's functions are chosen by their arguments' exact types.
    if own.attributes.opencl.is_some() && builder.unit.stored_number(ty).is_some() {
        return Ok(value.value().cast(builder.unit.lower(&ty.unqualified())));
    }
    argument(builder, value, &ty.clone(), at)
}

/// C++17 evaluates the right side of an assignment first, even if the operator is overloaded. Where the order can matter,
/// this moves that side into a temporary, and returns the assignment that must come before the call.
fn right_side_first(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    arguments: &mut [Expr],
    at: At,
) -> Result<Option<Expr>> {
    let name = builder.unit.item_of(function).name;
    let assigns = name.ends_with('=') && !matches!(name, "==" | "!=" | "<=" | ">=");
    let signature = builder.unit.functions[function].signature.clone();
    match (arguments, signature.parameters.last()) {
        // `left` is the address of the left side, and `is_order_seen` wants the place itself.
        ([left, right], Some(last))
            if assigns && places::is_order_seen(&left.clone().dereference(), right) =>
        {
            let ty = results::passed_type(builder.unit, &last.ty, at)?;
            places::evaluate_early(builder, right, &ty, at).map(Some)
        }
        _ => Ok(None),
    }
}
