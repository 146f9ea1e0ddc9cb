//! Reads the definition of a function that has been reached.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Parser, expressions, jumps, specifiers, statements};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::construction::MemberInitializer;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, Frame, construction};
use crate::cuda::read::parse;
use crate::cuda::read::unit::describe::describe_function;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::Found;
use crate::cuda::read::unit::signatures::{Parameter, Signature};
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, classes, definitions, layouts, lookup, signatures};
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::outline;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, FunctionId, Linkage, Stmt, StmtKind, Variable};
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
    let (item, outer) = match definitions::of_function(unit, function)? {
        Some(found) => found,
        None if unit.program.functions[output].linkage == Linkage::External => {
            (own, unit.functions[function].scope)
        }
        None => {
            let message = format!(
                "`{}` is declared, but not defined",
                describe_function(unit, function)
            );
            return Err(Failure::invalid(own.name_at, message));
        }
    };
    let signature = signatures::signature(unit, &item, outer)?;
    let scope = unit.scopes.inside(outer);
    let mut frame = Frame::of(function);
    let mut builder = Builder::new(unit, &mut frame, scope);
    let parameters = parameters(&mut builder, function, &signature, item.name_at)?;
    let mut body = match item.body {
        Some(open) => Some(parse::within(&mut builder, scope, open, |parser| {
            body(parser, signature.rest, open)
        })?),
        None => None,
    };
    if unit.functions[function].result.is_pattern() && frame.failure.is_none() {
        unit.functions[function].result = Kind::Void.into();
    }
    let result = unit.functions[function].result.bare();
    if result.class().is_some() && body.is_some() {
        layouts::check_object(unit, &result, item.name_at)?;
    }
    // Rust's names are not known then, so many statements are lost. A kernel's signature depends only on what it calls.
    if let Some(body) = body
        .as_mut()
        .filter(|_| unit.settings.purpose.guesses_types() && !own.flags.is_constexpr)
    {
        let call = |&callee: &FunctionId| {
            Expr::new(ExprKind::Call(callee), Vec::new(), tree::Kind::Void).located(own.name_at)
        };
        *body = frame.callees.iter().map(call).map(Stmt::from).collect();
    }
    let result = unit.lower(&result);
    let tree = &mut unit.program.functions[output];
    tree.result = result;
    tree.parameters = parameters;
    tree.names_dynamic_shared = frame.names_dynamic_shared;
    tree.body = body.map(|body| with_temporaries(&frame.temporaries, body).into());
    match frame.failure {
        Some(failure) if !unit.settings.purpose.guesses_types() => Err(failure),
        _ => Ok(()),
    }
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
    }
    for (position, parameter) in signature.parameters.iter().enumerate() {
        let (variable, value) = match builder.unit.functions[function].textures[position] {
            Some(texture) => {
                let textures = &builder.unit.textures;
                (
                    textures[texture].handle.clone(),
                    textures.operand(texture, parameter.ty.referred().clone()),
                )
            }
            None => {
                let variable =
                    parameter_variable(builder, function, parameter, parameter.name.unwrap_or(at))?;
                let value = Operand::automatic(&parameter.ty, Expr::variable(&variable));
                (variable, value)
            }
        };
        if let Some(name) = parameter.name {
            builder.define(builder.unit.tokens.text(name), 0, value);
        }
        variables.push(variable);
    }
    Ok(variables)
}

fn parameter_variable(
    builder: &mut Builder<'_, '_>,
    function: Id<Function>,
    parameter: &Parameter,
    at: At,
) -> Result<Rc<Variable>> {
    let unit = &mut *builder.unit;
    let ty = &parameter.ty;
    let is_kernel = unit.item_of(function).flags.is_kernel;
    if is_kernel && ty.is_reference() {
        return Err(Failure::refused(at, "a reference as a kernel's parameter"));
    }
    if !(unit.settings.purpose.guesses_types() && ty.class().is_some()) {
        layouts::check_object(unit, ty, at)?;
    }
    // The host's type is compared with what a kernel's pointer leads to, if that can be completed.
    if let Some(target) = ty.target().filter(|_| is_kernel) {
        let _ = layouts::layout(unit, target, at);
    }
    let written = parameter.name.map_or("unnamed", |at| unit.tokens.text(at));
    // Compilers for CPUs move a `restrict` pointer's stores across barriers.
    let is_restrict = parameter.is_restrict && ty.target().is_some_and(|target| target.is_const);
    Ok(Variable {
        is_restrict,
        at,
        ..builder.local_variable(written, ty)
    }
    .into())
}

/// `rest` is the token after the parameters, and `open` is the body's `{`.
fn body(parser: &mut Parser<'_, '_>, rest: At, open: At) -> Result<Vec<Stmt>> {
    let result = implicit_result(&parser.builder);
    let mut all = if result.is_some() {
        member_initializers(parser, rest, open)?
    } else {
        Vec::new()
    };
    let outlines = outline::block(parser.cursor.tokens, parser.builder.unit.budget, open)?;
    all.extend(statements::list(parser, &outlines)?);
    // A statement that could not be read may have had the label.
    if parser.builder.frame.failure.is_none() {
        jumps::check(&all)?;
    }
    if result.is_some() {
        all.push(StmtKind::Return(result).into());
    }
    Ok(all)
}

/// What a `return` with no operand gives, which in a constructor is `this`.
pub fn implicit_result(builder: &Builder<'_, '_>) -> Option<Expr> {
    let is_constructor = builder.unit.item_of(builder.frame.function?).name == CONSTRUCTOR;
    let object = builder.frame.object.as_ref().filter(|_| is_constructor)?;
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

/// The statements with which a constructor initialises each member, or calls another constructor.
fn member_initializers(parser: &mut Parser<'_, '_>, rest: At, open: At) -> Result<Vec<Stmt>> {
    let tokens = parser.cursor.tokens;
    let Some(
        object @ Operand {
            ty: Type {
                kind: Kind::Class(class),
                ..
            },
            ..
        },
    ) = parser.builder.frame.object.clone()
    else {
        return Ok(Vec::new());
    };
    let mut listed = Vec::new();
    let mut at = tokens.find(rest, &[":", "{"]);
    while at < open {
        let list = tokens.find(at, &["(", "{"]);
        listed.push(MemberInitializer { name: at + 1, list });
        at = tokens.skip(list);
    }
    let scope = parser.builder.unit.classes[class].scope;
    for &MemberInitializer { name, list } in &listed {
        let query = Query::new(tokens.text(name), name);
        if let Some(Found::Field(_)) = lookup::qualified(parser.builder.unit, scope, query)? {
            continue;
        }
        parser.cursor.at = name;
        if listed.len() > 1 || specifiers::try_type(parser).is_err() {
            return Err(classes::no_member(
                parser.builder.unit,
                class,
                query.name,
                name,
            ));
        }
        parser.cursor.at = list;
        let initializer = expressions::initializer(parser)?;
        return construction::initialize(&mut parser.builder, object, initializer, name);
    }
    construction::members(&mut parser.builder, &object.expr, class, &listed, open)
}
