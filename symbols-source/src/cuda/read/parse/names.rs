//! Reads names, with their qualifiers and a template's arguments.

use super::{ANGLES, Parser, expressions, packs, specifiers};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::{pixels, traits};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::lookup::{Query, Wanted};
use crate::cuda::read::unit::scopes::{Binding, Found, ItemId, ScopeId, Scopes};
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{Unit, access, classes, instantiations, lookup};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{ExprKind, Storage};
use crate::syntax::Id;
use crate::text::names::n;

/// A name that has been read.
pub struct Named<'a> {
    pub at: At,
    pub name: &'a str,
    /// This is `None` if nothing declares the name. Argument-dependent lookup may still find a function.
    pub found: Option<Found>,
    /// The template arguments that follow the name of a function.
    pub arguments: Option<Vec<Argument>>,
    pub is_qualified: bool,
    /// The class that its qualifier or its object has led to.
    pub class: Option<Id<Class>>,
}

impl<'a> Named<'a> {
    /// A function's name that only its arguments can give a meaning.
    pub fn undeclared(name: &'a str, at: At) -> Self {
        Self {
            at,
            name,
            found: None,
            arguments: None,
            is_qualified: false,
            class: None,
        }
    }

    /// What it means. It is an error if nothing declares it.
    pub fn declared(&self, unit: &Unit<'_>) -> Result<Found> {
        self.found
            .clone()
            .ok_or_else(|| lookup::undeclared(unit, self.name, self.at))
    }

    pub fn functions(&self) -> Vec<ItemId> {
        if let Some(Found::Functions(items)) = &self.found {
            items.clone()
        } else {
            Vec::new()
        }
    }
}

/// Reads a name such as `a::b<int>::c`.
pub fn name<'a>(parser: &mut Parser<'_, 'a>) -> Result<Named<'a>> {
    if parser.cursor.starts_typed_qualifier() {
        return member_of_declared_type(parser);
    }
    let within = parser.cursor.eat("::").then_some(Scopes::GLOBAL);
    name_in(parser, within)
}

/// Reads a name such as `decltype(x)::value`.
fn member_of_declared_type<'a>(parser: &mut Parser<'_, 'a>) -> Result<Named<'a>> {
    let at = parser.cursor.at;
    let ty = specifiers::type_of_operand(parser)?;
    if ty.is_pattern() {
        skip_dependent_name(&mut parser.cursor);
        return Ok(Named {
            found: Some(Found::Type(ty)),
            ..Named::undeclared("decltype", at)
        });
    }
    let scope = lookup::scope_of(parser.builder.unit, &ty, at)?;
    parser.cursor.expect("::")?;
    name_in(parser, Some(scope))
}

/// Reads a name after a qualifier or an object, which has led to the scope `within`.
pub fn name_in<'a>(parser: &mut Parser<'_, 'a>, mut within: Option<ScopeId>) -> Result<Named<'a>> {
    loop {
        let named = component(parser, within)?;
        let Named { at, name, .. } = named;
        if !name_goes_on(parser) {
            // A class has no other members than those that are known, and its implicit assignment.
            let calls_assignment = name == "=" && parser.cursor.peek() == "(";
            if let Some(class) = named.class
                && named.found.is_none()
                && !calls_assignment
            {
                return Err(classes::no_member(parser.builder.unit, class, name, at));
            }
            return Ok(named);
        }
        within = Some(match named.declared(parser.builder.unit)? {
            Found::Namespace(scope) => scope,
            Found::Type(ty) if ty.is_pattern() => {
                skip_dependent_name(&mut parser.cursor);
                return Ok(Named {
                    found: Some(Found::Type(Kind::Dependent.into())),
                    ..named
                });
            }
            Found::Type(ty) => lookup::scope_of(parser.builder.unit, &ty, at)?,
            _ => {
                return Err(Failure::invalid(
                    at,
                    format!("`{name}` is no class or namespace"),
                ));
            }
        });
        parser.cursor.advance();
    }
}

/// Reads and looks up one part of a qualified name, with any template arguments.
fn component<'a>(parser: &mut Parser<'_, 'a>, within: Option<ScopeId>) -> Result<Named<'a>> {
    parser.cursor.eat("template");
    let at = parser.cursor.at;
    let name = parser.cursor.unqualified_name()?;
    let wanted = if name_goes_on(parser) {
        Wanted::Scope
    } else {
        Wanted::Any
    };
    let query = Query { name, at, wanted };
    let found = match within {
        Some(scope) => lookup::qualified(parser.builder.unit, scope, query)?,
        None => lookup::unqualified(parser.builder.unit, parser.builder.scope, query)?,
    };
    let found = match found {
        Some(found) => Some(packs::element(parser, found, at)?),
        None => None,
    };
    let class = within.and_then(|scope| parser.builder.unit.scopes[scope].class);
    // The definition of a member can name any class in front of it.
    if let Some(class) = class
        && parser.name_end == 0
        && !matches!(found, Some(Found::Functions(_)))
    {
        access::check_name(&parser.builder, class, name, at)?;
    }
    let mut named = Named {
        at,
        name,
        found,
        arguments: None,
        is_qualified: within.is_some(),
        class,
    };
    if parser.cursor.peek() == "<" {
        apply_arguments(parser, &mut named)?;
    }
    Ok(named)
}

fn name_goes_on(parser: &Parser<'_, '_>) -> bool {
    let cursor = &parser.cursor;
    cursor.peek() == "::"
        && cursor.at != parser.name_end
        && (cursor.tokens.is_name(cursor.at + 1)
            || matches!(cursor.ahead(1), "template" | "operator"))
}

/// Passes over the rest of a name that depends on a template's parameters.
fn skip_dependent_name(cursor: &mut Cursor<'_>) {
    while cursor.eat("::") {
        let is_template = cursor.eat("template");
        cursor.advance();
        if is_template {
            cursor.at = cursor.tokens.skip_arguments(cursor.at);
        }
    }
}

/// Reads the `<...>` after a name, if the name is a template's.
fn apply_arguments(parser: &mut Parser<'_, '_>, named: &mut Named<'_>) -> Result<()> {
    let unit = &*parser.builder.unit;
    let template = match &named.found {
        Some(Found::Template(id)) => Some(*id),
        // Inside a class template, its name is also the template's.
        Some(Found::Type(Type {
            kind: Kind::Class(class),
            ..
        })) => match &unit.classes[*class].origin {
            Some((id, _)) if unit.item(*id).name == named.name => Some(*id),
            _ => return Ok(()),
        },
        Some(Found::Functions(ids))
            if ids.iter().any(|&id| unit.item(id).template_head.is_some()) =>
        {
            None
        }
        None if pixels::is_texture_access(named.name) || traits::is_question(named.name) => None,
        _ => return Ok(()),
    };
    let arguments = template_arguments(parser)?;
    match template {
        Some(id) => {
            let instantiation =
                instantiations::instantiate(parser.builder.unit, id, arguments, named.at)?;
            named.found = Some(instantiation);
        }
        None => named.arguments = Some(arguments),
    }
    Ok(())
}

pub fn template_arguments(parser: &mut Parser<'_, '_>) -> Result<Vec<Argument>> {
    parser.listed_as_written(ANGLES, |parser| {
        let Some(expansion) = packs::in_list(parser) else {
            return Ok(vec![template_argument(parser)?]);
        };
        expansion.read(parser, |parser| {
            let argument = template_argument(parser)?;
            if expansion.positions.is_empty() {
                return Ok(argument);
            }
            Ok(Argument::Expansion(
                argument.into(),
                expansion.positions.as_slice().into(),
            ))
        })
    })
}

pub fn template_argument(parser: &mut Parser<'_, '_>) -> Result<Argument> {
    let start = parser.cursor.at;
    match specifiers::try_type(parser) {
        Ok(Some(ty)) if matches!(parser.cursor.peek(), "," | ">" | "...") => Ok(Argument::Type(ty)),
        Err(failure) if failure.cause != Cause::Refused || !is_dependent(parser, start) => {
            Err(failure)
        }
        _ => {
            parser.cursor.at = start;
            let value = value_argument(parser);
            if value.is_err() && starts_function_type(parser, start) {
                return Err(Failure::refused(
                    start,
                    "a function's type as a template's argument",
                ));
            }
            value
        }
    }
}

/// Reads a constant, which in a pattern may not be known.
pub fn value_argument(parser: &mut Parser<'_, '_>) -> Result<Argument> {
    let start = parser.cursor.at;
    if is_dependent(parser, start) {
        parser.cursor.at = packs::end_of_element(parser, start, &["..."]);
        let ty = match parameter_at(parser, start) {
            Some(parameter) if parser.cursor.at == start + 1 => parameter,
            _ => Kind::Dependent.into(),
        };
        return Ok(Argument::Type(ty));
    }
    if parser.cursor.eat("nullptr") {
        return Ok(Argument::Value(0));
    }
    let is_in_angles = parser.is_in_angles;
    let keeps_type = is_in_angles && !parser.builder.mode.is_pattern;
    let mut is_overloaded = false;
    let argument = expressions::constant(parser, |unit, operand| {
        is_overloaded = matches!(operand.form, Form::Overloads(_));
        match operand.integer() {
            Some(value) if keeps_type => Some(Argument::Typed(value, operand.ty.unqualified())),
            Some(value) => Some(Argument::Value(value)),
            None if is_in_angles => addressed(unit, operand),
            None => None,
        }
    });
    if is_overloaded {
        return Err(Failure::refused(
            start,
            "an overloaded function as a template's argument",
        ));
    }
    argument
}

/// Whether a type such as `int(float)` starts here. `int(x)` and `int(float(x))` are values.
fn starts_function_type(parser: &mut Parser<'_, '_>, start: At) -> bool {
    let tokens = parser.cursor.tokens;
    let mut end_of_type = |at: At| {
        let mut ahead = parser.lookahead();
        ahead.cursor.at = at;
        specifiers::starts_type(&mut ahead).ok().flatten()
    };
    let Some(open) = end_of_type(start).filter(|&it| tokens.text(it) == "(") else {
        return false;
    };
    end_of_type(open + 1).is_some_and(|it| !matches!(tokens.text(it), "(" | "{"))
}

/// The argument that stands for a variable or its address, if that is the same in every call.
fn addressed(unit: &mut Unit<'_>, operand: &Operand) -> Option<Argument> {
    let variable = match operand.expr.kind {
        ExprKind::Prefix(n::AMP) => Operand::lvalue(
            operand.ty.target()?.clone(),
            operand.expr.operands[0].clone(),
        ),
        _ => operand.clone(),
    };
    let ExprKind::Variable(own) = &variable.expr.kind else {
        return None;
    };
    if own.storage == Storage::Automatic {
        return None;
    }
    let name = own.name.clone();
    unit.instantiations.addressed.insert(name.clone(), variable);
    Some(Argument::Address(name))
}

/// The parameter that the word at `at` names, while a pattern is read.
fn parameter_at(parser: &Parser<'_, '_>, at: At) -> Option<Type> {
    let name = parser.cursor.tokens.text(at);
    let scopes = &parser.builder.unit.scopes;
    let Binding::Known(found) = scopes.nearest(parser.builder.scope, name, at)? else {
        return None;
    };
    let found = match found {
        Found::Pack(elements) => elements.first()?,
        found => found,
    };
    match found {
        Found::Type(ty) | Found::Value(Operand { ty, .. }) if ty.is_pattern() => Some(ty.clone()),
        _ => None,
    }
}

/// Whether a pattern is being read, and the list element at `start` names one of the template's parameters.
pub fn is_dependent(parser: &Parser<'_, '_>, start: At) -> bool {
    parser.builder.mode.is_pattern
        && (start..packs::end_of_element(parser, start, &[]))
            .any(|at| parameter_at(parser, at).is_some())
}
