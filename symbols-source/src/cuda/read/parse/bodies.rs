//! Reads the definition of a function that has been reached.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Parser, expressions, jumps, lambdas, packs, specifiers, statements};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::construction::MemberInitializer;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, Frame, construction, destruction, results};
use crate::cuda::read::parse;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::describe::describe_function;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::{Found, ScopeId};
use crate::cuda::read::unit::signatures::{Parameter, Signature};
use crate::cuda::read::unit::types::Kind;
use crate::cuda::read::unit::{Unit, classes, definitions, layouts, lookup, signatures};
use crate::cuda::skim::items::{CONSTRUCTOR, DESTRUCTOR, Item};
use crate::cuda::skim::outline;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{
    self, Expr, ExprKind, FunctionId, Linkage, Stmt, StmtKind, Variable, lifetimes, unnesting,
};
use crate::syntax::Id;

/// Fills in the function's place in the tree, unless that has been done.
pub fn read(unit: &mut Unit<'_>, output: FunctionId) -> Result<()> {
    let function = unit.functions.sources[&output];
    if let Some(outcome) = &unit.functions[function].outcome {
        return outcome.clone();
    }
    let at = unit.item_of(function).name_at;
    unit.functions[function].outcome = Some(Err(Failure::refused(at, "recursion")));
    let outcome = definition(unit, function, output);
    unit.functions[function].outcome = Some(outcome.clone());
    outcome
}

fn definition(unit: &mut Unit<'_>, function: Id<Function>, output: FunctionId) -> Result<()> {
    let own = unit.item_of(function);
    let (item, outer) = find_definition(unit, function, output)?;
    let signature = signatures::signature(unit, &item, outer)?;
    let scope = unit.scopes.inside(outer);
    unit.scopes[scope].function = Some(function);
    let mut frame = Frame::of(function);
    let mut builder = Builder::new(unit, &mut frame, scope);
    let mut parameters = parameters(&mut builder, function, &signature, item.name_at)?;
    let scope = builder.scope;
    let mut body = match item.body {
        Some(open) => Some(parse::within(&mut builder, scope, open, |parser| {
            body(parser, signature.rest, open)
        })?),
        None => None,
    };
    let result = &mut builder.unit.functions[function].result;
    if result.is_pattern() && builder.frame.failure.is_none() {
        *result = Kind::Void.into();
    }
    let result = result.unqualified();
    if result.class().is_some() && body.is_some() {
        layouts::layout(builder.unit, &result, item.name_at)?;
    }
    let result = results::lowered(&mut builder, &result, &mut parameters, item.name_at)?;
    // Rust's names are not known while signatures are found, so many statements are lost. A kernel's signature depends
    // only on what it calls.
    if body.is_some() && unit.settings.purpose.guesses_types() && !own.flags.is_constexpr {
        body = Some(only_calls(&frame.callees, own.name_at));
    }
    let body = body.map(|body| finished(unit, &frame, body));
    // A statement that could not be read may have had the label.
    if let Some(body) = &body
        && frame.failure.is_none()
    {
        jumps::check(body)?;
    }
    let tree = &mut unit.program.functions[output];
    tree.result = result;
    tree.parameters = parameters;
    tree.names_dynamic_shared = frame.names_dynamic_shared;
    tree.body = body.map(Into::into);
    match frame.failure {
        Some(failure) if !unit.settings.purpose.guesses_types() => Err(failure),
        _ => Ok(()),
    }
}

/// The declaration to read, and its scope. It only lacks a body if another unit can define the function.
fn find_definition<'a>(
    unit: &mut Unit<'a>,
    function: Id<Function>,
    output: FunctionId,
) -> Result<(Item<'a>, ScopeId)> {
    if let Some(found) = definitions::of_function(unit, function)? {
        return Ok(found);
    }
    let item = unit.item_of(function);
    if unit.program.functions[output].linkage == Linkage::External {
        return Ok((item, unit.functions[function].scope));
    }
    let name = describe_function(unit, function);
    let message = format!("`{name}` is declared, but not defined");
    Err(Failure::invalid(item.name_at, message))
}

/// A body that calls each of these functions, with no arguments.
fn only_calls(callees: &[FunctionId], at: At) -> Vec<Stmt> {
    let call = |&callee: &FunctionId| {
        Expr::new(ExprKind::Call(callee), Vec::new(), tree::Kind::Void).located(at)
    };
    callees.iter().map(call).map(Stmt::from).collect()
}

/// Makes the statements that have been read a body of the tree, which has only what C has.
pub fn finished(unit: &mut Unit<'_>, frame: &Frame, mut body: Vec<Stmt>) -> Vec<Stmt> {
    let names = &mut unit.program.names;
    if frame.destroys {
        body = lifetimes::destroy_temporaries(&body, names);
    }
    body = unnesting::unnest(body, names);
    if frame.destroys {
        body = lifetimes::run_deferred(&body, names);
    }
    with_temporaries(&frame.temporaries, body)
}

/// Defines `this` and the parameters in the builder's scope.
fn parameters(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    signature: &Signature,
    at: At,
) -> Result<Vec<Rc<Variable>>> {
    let mut variables = Vec::new();
    if let Some(object) = builder.unit.functions[function].object.clone() {
        layouts::layout(builder.unit, &object, at)?;
        let this = Rc::new(builder.local_variable("this", &object.pointer()));
        builder.frame.object = Some(Operand::lvalue(object, Expr::variable(&this).dereference()));
        variables.push(this);
        lambdas::define_captures(builder, at)?;
    }
    let mut values = Vec::new();
    for (position, parameter) in signature.parameters.iter().enumerate() {
        if let Some(texture) = builder.unit.functions[function].textures[position] {
            let textures = &builder.unit.textures;
            variables.push(textures[texture].handle.clone());
            values.push(textures.operand(texture, parameter.ty.referred().clone()));
            continue;
        }
        let name_at = parameter.name.unwrap_or(at);
        let (variable, value) = parameter_variable(builder, function, parameter, name_at)?;
        variables.push(variable);
        values.push(value);
    }
    signature.define(builder, values);
    Ok(variables)
}

fn parameter_variable(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    parameter: &Parameter,
    at: At,
) -> Result<(Rc<Variable>, Operand)> {
    let unit = &mut *builder.unit;
    let ty = &parameter.ty;
    let is_kernel = unit.item_of(function).flags.is_kernel;
    if is_kernel && ty.is_reference() {
        return Err(Failure::refused(at, "a reference as a kernel's parameter"));
    }
    if !(unit.settings.purpose.guesses_types() && ty.class().is_some()) {
        layouts::layout(unit, ty, at)?;
    }
    // The host's type is compared with what a kernel's pointer leads to, if that can be completed.
    if is_kernel && let Some(target) = ty.target() {
        let _ = layouts::layout(unit, target, at);
    }
    let written = parameter.name.map_or("unnamed", |at| unit.tokens.text(at));
    // Compilers for CPUs move a `restrict` pointer's stores across barriers. For NVIDIA's, see `passes/restricts.rs`.
    let may_be_written = is_kernel && unit.settings.has_warps && unit.device().has_ptx;
    let is_restrict = parameter.is_restrict
        && ty
            .target()
            .is_some_and(|target| target.is_const || may_be_written);
    let passed = if is_kernel {
        ty.clone()
    } else {
        results::passed_type(unit, ty, at)?
    };
    let variable = Rc::new(Variable {
        is_restrict,
        at,
        ..builder.local_variable(written, &passed)
    });
    let value = Operand {
        expr: Operand::named(&passed, Expr::variable(&variable)).expr,
        ..Operand::automatic(ty, Expr::variable(&variable))
    };
    Ok((variable, value))
}

/// Reads a function's member initialisers and statements. `rest` is the token after the parameters, and `open` is the
/// body's `{`.
fn body(parser: &mut Parser<'_, '_>, rest: At, open: At) -> Result<Vec<Stmt>> {
    let result = implicit_result(&parser.builder);
    let mut all = if result.is_some() {
        member_initializers(parser, rest, open)?
    } else {
        Vec::from_iter(member_destruction(&mut parser.builder, open)?)
    };
    parser.builder.frame.body_end = parser.cursor.tokens.skip(open) - 1;
    let outlines = outline::block(parser.cursor.tokens, parser.builder.unit.budget, open)?;
    all.extend(statements::list(parser, &outlines)?);
    if result.is_some() {
        all.push(StmtKind::Return(result).into());
    }
    Ok(all)
}

/// What a `return` with no operand gives, which in a constructor is `this`.
pub fn implicit_result(builder: &Builder<'_, '_>) -> Option<Expr> {
    if builder.unit.item_of(builder.frame.function?).name != CONSTRUCTOR {
        return None;
    }
    let object = builder.frame.object.as_ref()?;
    Some(object.expr.clone().address())
}

/// Declares those of the temporaries that the body uses. An object that is made in its place does without its own.
fn with_temporaries(temporaries: &[Rc<Variable>], body: Vec<Stmt>) -> Vec<Stmt> {
    let mut used = FxHashSet::default();
    for statement in &body {
        statement.visit_expressions(&mut |expr| {
            if let ExprKind::Variable(variable) = &expr.kind {
                used.insert(variable.name.clone());
            }
        });
    }
    let needed = temporaries
        .iter()
        .filter(|temporary| used.contains(&temporary.name));
    needed
        .map(|temporary| Stmt::declare(temporary, None))
        .chain(body)
        .collect()
}

/// In a destructor, what destroys the members after its own statements.
fn member_destruction(builder: &mut Builder<'_, '_>, at: At) -> Result<Option<Stmt>> {
    if let Some(function) = builder.frame.function
        && builder.unit.item_of(function).name == DESTRUCTOR
        && let Some(object) = builder.frame.object.clone()
        && let Some(class) = object.ty.class()
    {
        let statements = destruction::destroy_members(builder, &object.expr, class, at)?;
        return Ok(destruction::deferred(builder, statements));
    }
    Ok(None)
}

/// The statements with which a constructor initialises each base and member, or calls another constructor.
fn member_initializers(parser: &mut Parser<'_, '_>, rest: At, open: At) -> Result<Vec<Stmt>> {
    let Some(object) = parser.builder.frame.object.clone() else {
        return Ok(Vec::new());
    };
    let Some(class) = object.ty.class() else {
        return Ok(Vec::new());
    };
    let tokens = parser.cursor.tokens;
    let mut listed = Vec::new();
    parser.cursor.at = tokens.find(rest, &[":", "{"]);
    while parser.cursor.eat(":") || parser.cursor.eat(",") {
        let after = tokens.skip(tokens.find(parser.cursor.at, &["(", "{"]));
        match packs::in_list(parser).filter(|expansion| expansion.dots == after) {
            Some(expansion) => {
                listed.extend(expansion.read(parser, |parser| member_initializer(parser, class))?)
            }
            None => listed.push(member_initializer(parser, class)?),
        }
    }
    if let Some(delegation) = listed.pop_if(|it| it.name.is_empty()) {
        return construction::initialize(
            &mut parser.builder,
            object,
            delegation.initializer,
            delegation.at,
        );
    }
    construction::members(&mut parser.builder, &object.expr, class, &listed, open)
}

/// Reads one `name(...)`. If it delegates to another constructor of the class, the result has an empty name.
fn member_initializer(parser: &mut Parser<'_, '_>, class: Id<Class>) -> Result<MemberInitializer> {
    let at = parser.cursor.at;
    let written = parser.cursor.peek();
    let unit = &mut *parser.builder.unit;
    let found = lookup::qualified(unit, unit.classes[class].scope, Query::new(written, at))?;
    let name = if matches!(found, Some(Found::Field(owner)) if owner == class) {
        parser.cursor.advance().to_owned()
    } else {
        let ty = specifiers::read(parser)
            .ok()
            .map(|specifiers| specifiers.ty.unqualified());
        let body = layouts::body(parser.builder.unit, class, at)?;
        let is_named_base =
            |field: &&layouts::Field| field.is_base() && Some(&field.ty) == ty.as_ref();
        match body.fields.iter().find(is_named_base) {
            Some(base) => base.name.clone(),
            None if ty.is_some_and(|ty| ty.class() == Some(class)) => String::new(),
            None => return Err(classes::no_member(parser.builder.unit, class, written, at)),
        }
    };
    let initializer = expressions::initializer(parser)?;
    Ok(MemberInitializer {
        name,
        initializer,
        at,
    })
}
