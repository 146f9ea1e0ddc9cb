//! Templates' parameters, and the scopes that give them a meaning.
//!
//! An instance is the template's own tokens, read again in a scope where each parameter means its argument. A *pattern*
//! is what they give where each parameter stands for itself.

use super::Unit;
use super::scopes::{Found, ScopeId};
use super::types::{Argument, Kind, Number, Type};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::conversions;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse;
use crate::cuda::read::parse::{names, specifiers};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::Expr;
use crate::layout::Scalar;
use crate::limits;
use crate::syntax::Value;

#[derive(Clone, Copy)]
pub struct TemplateParameter<'a> {
    start: At,
    /// It is empty if there is none.
    name: &'a str,
    is_type: bool,
    default: Option<At>,
}

/// The parameters after the `<` at `open`.
pub fn parameters<'a>(tokens: &Tokens<'a>, open: At) -> Result<Vec<TemplateParameter<'a>>> {
    let close = tokens.skip_angles(open).unwrap_or(open + 1) - 1;
    let mut list = Vec::new();
    let mut at = open + 1;
    while at < close {
        let start = at;
        let mut equals = None;
        while at < close && tokens.text(at) != "," {
            match tokens.text(at) {
                "..." => return Err(Failure::refused(at, "a variadic template")),
                "template" if at == start => {
                    return Err(Failure::refused(at, "a template as a template's parameter"));
                }
                "=" => equals = equals.or(Some(at)),
                _ => {}
            }
            let after = tokens.skip_arguments(at);
            at = if at < after && after <= close {
                after
            } else {
                tokens.skip(at)
            };
        }
        let last = equals.unwrap_or(at) - 1;
        let has_name = last > start && tokens.is_name(last) && tokens.text(last - 1) != "::";
        list.push(TemplateParameter {
            start,
            name: if has_name { tokens.text(last) } else { "" },
            is_type: matches!(tokens.text(start), "typename" | "class") && last <= start + 1,
            default: equals.map(|at| at + 1),
        });
        at += 1;
    }
    Ok(list)
}

/// A scope in which each parameter stands for itself.
pub fn pattern_scope(unit: &mut Unit<'_>, outer: ScopeId, head: Option<At>) -> Result<ScopeId> {
    let Some(open) = head else { return Ok(outer) };
    let scope = unit.scopes.inside(outer);
    for (position, parameter) in parameters(unit.tokens, open)?.into_iter().enumerate() {
        let ty = Type::from(Kind::Parameter(position));
        let found = if parameter.is_type {
            Found::Type(ty)
        } else {
            Found::Value(Operand::rvalue(ty, Expr::unevaluated()))
        };
        unit.scopes.define(scope, parameter.name, found);
    }
    Ok(scope)
}

/// A scope in which each parameter means its argument or its default, and all those arguments.
pub fn argument_scope(
    unit: &mut Unit<'_>,
    outer: ScopeId,
    open: At,
    given: &[Option<Argument>],
    at: At,
) -> Result<(ScopeId, Vec<Argument>)> {
    let parameters = parameters(unit.tokens, open)?;
    if given.len() > parameters.len() {
        let message = format!(
            "this template takes {} arguments, and not {}",
            parameters.len(),
            given.len()
        );
        return Err(Failure::invalid(at, message));
    }
    let scope = unit.scopes.inside(outer);
    unit.scopes[scope].is_in_template = true;
    let mut arguments = Vec::new();
    for (position, parameter) in parameters.into_iter().enumerate() {
        let wrong = |problem: &str| {
            Failure::invalid(
                at,
                format!(
                    "the template's parameter `{}` has {problem}",
                    parameter.name
                ),
            )
        };
        let argument = match (given.get(position).cloned().flatten(), parameter.default) {
            (Some(argument), _) => argument,
            (None, Some(default)) => parse::outside(unit, scope, default, |parser| {
                parser.is_in_angles = true;
                names::template_argument(parser)
            })?,
            (None, None) => return Err(wrong("no argument")),
        };
        match argument {
            Argument::Type(ty) if parameter.is_type => {
                arguments.push(Argument::Type(ty.clone()));
                unit.scopes.define(scope, parameter.name, Found::Type(ty));
            }
            Argument::Value(value) if !parameter.is_type => {
                let operand = parameter_value(unit, scope, parameter.start, value)?;
                arguments.push(Argument::Value(operand.integer().unwrap_or_default()));
                unit.scopes
                    .define(scope, parameter.name, Found::Value(operand));
            }
            _ => return Err(wrong("the wrong kind of argument")),
        }
    }
    Ok((scope, arguments))
}

/// Gives a value the type of the parameter that starts at `start`.
fn parameter_value(unit: &mut Unit<'_>, scope: ScopeId, start: At, value: i128) -> Result<Operand> {
    let ty = parse::outside(unit, scope, start, specifiers::type_id)?.bare();
    match unit.stored(&ty) {
        Some(_) => {
            let given = Operand::known(Number::Long, Value::Integer(value, Scalar::Long));
            Ok(conversions::to_number(unit, given, &ty))
        }
        // As in `enable_if_t<...> * = nullptr`.
        None if value == 0 && ty.target().is_some() => Ok(Operand::known(ty, Value::int(0))),
        None => Err(Failure::refused(
            start,
            "a template's parameter that is no type or integer",
        )),
    }
}

/// The arguments, as a list in which none is left to its default.
pub fn all_given(arguments: &[Argument]) -> Vec<Option<Argument>> {
    arguments.iter().cloned().map(Some).collect()
}

pub fn check_instance_count(unit: &Unit<'_>, at: At) -> Result<()> {
    // An instance is kept under its arguments both as they were given and with the defaults.
    if unit.instances.len() / 2 + unit.functions.instance_count <= limits::TEMPLATE_INSTANCES {
        return Ok(());
    }
    let message = format!(
        "templates have more instances than the limit of {}",
        limits::TEMPLATE_INSTANCES
    );
    Err(Failure::new(at, Cause::Exhausted, message))
}
