//! Templates' parameters, and the scopes that give them a meaning.
//!
//! An instantiation is the template's own tokens, read again in a scope where each parameter means its argument. A *pattern*
//! is what they give where each parameter stands for itself.

use super::Unit;
use super::scopes::{Binding, Found, ItemId, ScopeId};
use super::types::{Argument, Kind, Number, Type, TypedefAlignment};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::operand::{Form, Operand};
use crate::cuda::read::build::sequences::UserConversions;
use crate::cuda::read::build::{Builder, conversions, places};
use crate::cuda::read::parse;
use crate::cuda::read::parse::{expressions, names, specifiers};
use crate::cuda::skim::tokens::{At, Tokens};
use crate::cuda::tree::Expr;
use crate::layout::Scalar;
use crate::limits;
use crate::syntax::Value;

#[derive(Clone, Copy)]
pub struct TemplateParameter<'a> {
    start: At,
    /// The name is empty if the parameter has none.
    name: &'a str,
    is_type: bool,
    is_pack: bool,
    default: Option<At>,
}

impl<'a> TemplateParameter<'a> {
    fn define(&self, unit: &mut Unit<'a>, scope: ScopeId, found: Found) {
        let from = if self.name == "auto" { self.start } else { 0 };
        unit.scopes
            .bind(scope, self.name, from, Binding::Known(found));
    }

    /// What it means for an argument that is itself a pattern.
    fn in_pattern(&self, ty: Type) -> Found {
        if self.is_type {
            Found::Type(ty)
        } else {
            Found::Value(Operand::rvalue(ty, Expr::unevaluated()))
        }
    }
}

/// The template parameters of a generic lambda: one for each `auto` in the parentheses at `open`.
fn invented_parameters<'a>(tokens: &Tokens<'a>, open: At) -> Vec<TemplateParameter<'a>> {
    let mut list = Vec::new();
    let mut start = tokens.find(open + 1, &["auto"]);
    while tokens.text(start) == "auto" {
        list.push(TemplateParameter {
            start,
            name: "auto",
            is_type: true,
            is_pack: tokens.text(tokens.find(start, &["...", ","])) == "...",
            default: None,
        });
        start = tokens.find(start + 1, &["auto"]);
    }
    list
}

/// The parameters after the `<` at `open`.
pub fn parameters<'a>(tokens: &Tokens<'a>, open: At) -> Result<Vec<TemplateParameter<'a>>> {
    if tokens.text(open) == "(" {
        return Ok(invented_parameters(tokens, open));
    }
    let close = tokens.skip_angles(open).unwrap_or(open + 1) - 1;
    let mut list = Vec::new();
    let mut at = open + 1;
    while at < close {
        list.push(parameter(tokens, &mut at, close)?);
        at += 1;
    }
    Ok(list)
}

/// Skims the parameter at `at`, and moves `at` to the `,` after it or to the `>` at `close`.
fn parameter<'a>(tokens: &Tokens<'a>, at: &mut At, close: At) -> Result<TemplateParameter<'a>> {
    let start = *at;
    if tokens.text(start) == "template" {
        return Err(Failure::refused(
            start,
            "a template as a template's parameter",
        ));
    }
    let mut equals = None;
    let mut is_pack = false;
    while *at < close && tokens.text(*at) != "," {
        match tokens.text(*at) {
            "..." if equals.is_none() => is_pack = true,
            "=" if equals.is_none() => equals = Some(*at),
            _ => {}
        }
        let after = tokens.skip_arguments(*at);
        *at = if *at < after && after <= close {
            after
        } else {
            tokens.skip(*at)
        };
    }
    let mut end = equals.unwrap_or(*at);
    // The name of a pointer to a function is in parentheses.
    let open = tokens.find(start, &["(", "<", ",", ">"]);
    if open < end && tokens.starts_indirect_declarator(open) {
        end = tokens.skip(open) - 1;
    }
    let last = end - 1;
    let has_name = last > start && tokens.is_name(last) && tokens.text(last - 1) != "::";
    // `typename T::type N` starts in the same way as a type parameter, but is longer.
    let is_type = matches!(tokens.text(start), "typename" | "class")
        && last <= start + 1 + usize::from(is_pack);
    Ok(TemplateParameter {
        start,
        name: if has_name { tokens.text(last) } else { "" },
        is_type,
        is_pack,
        default: equals.map(|at| at + 1),
    })
}

/// A scope in which each parameter stands for itself.
pub fn pattern_scope(unit: &mut Unit<'_>, outer: ScopeId, head: Option<At>) -> Result<ScopeId> {
    let Some(open) = head else { return Ok(outer) };
    let scope = unit.scopes.inside(outer);
    for (position, parameter) in parameters(unit.tokens, open)?.into_iter().enumerate() {
        let mut found = parameter.in_pattern(Kind::Parameter(position).into());
        if parameter.is_pack {
            found = Found::Pack([found].into());
        }
        parameter.define(unit, scope, found);
    }
    Ok(scope)
}

/// The arguments that are written after the name of the template `id`, with those for a pack made one.
pub fn grouped(unit: &Unit<'_>, id: ItemId, written: &[Argument]) -> Result<Vec<Argument>> {
    let mut arguments = written.to_vec();
    if let Some(open) = unit.item(id).template_head
        && !written.is_empty()
        && let Some(position) = parameters(unit.tokens, open)?
            .iter()
            .position(|it| it.is_pack)
        && position < written.len()
    {
        let elements = arguments.split_off(position);
        arguments.push(Argument::Pack(elements.into()));
    }
    Ok(arguments)
}

/// A template's parameters, bound to arguments.
pub struct Bound {
    /// The scope in which each parameter means its argument.
    pub scope: ScopeId,
    /// One argument for each parameter, with the defaults filled in.
    pub arguments: Vec<Argument>,
}

/// Binds the parameters after the `<` at `open` to the given arguments or their defaults. A pack is given an
/// [`Argument::Pack`], or else takes all the arguments that are left.
pub fn argument_scope(
    unit: &mut Unit<'_>,
    outer: ScopeId,
    open: At,
    given: &[Option<Argument>],
    at: At,
) -> Result<Bound> {
    let parameters = parameters(unit.tokens, open)?;
    if given.len() > parameters.len() && !parameters.iter().any(|it| it.is_pack) {
        let message = format!(
            "this template takes {} arguments, and not {}",
            parameters.len(),
            given.len()
        );
        return Err(Failure::invalid(at, message));
    }
    let scope = unit.scopes.inside(outer);
    unit.scopes[scope].is_in_template = true;
    unit.scopes[scope].has_arguments = true;
    let mut left = given.iter().cloned();
    let mut arguments = Vec::new();
    for parameter in parameters {
        let argument = match (left.next().flatten(), parameter.default) {
            (Some(pack @ Argument::Pack(_)), _) => pack,
            (None, _) if parameter.is_pack => Argument::Pack([].into()),
            (Some(first), _) if parameter.is_pack => {
                Argument::Pack([first].into_iter().chain(left.by_ref().flatten()).collect())
            }
            (Some(argument), _) => argument,
            (None, Some(default)) => parse::outside(unit, scope, default, |parser| {
                parser.is_in_angles = true;
                parser.builder.mode.is_pattern = arguments.iter().any(Argument::is_pattern);
                names::template_argument(parser)
            })?,
            (None, None) => return Err(wrong(&parameter, "no argument", at)),
        };
        let (argument, found) = meaning(unit, scope, &parameter, argument, at)?;
        parameter.define(unit, scope, found);
        arguments.push(argument);
    }
    Ok(Bound { scope, arguments })
}

fn wrong(parameter: &TemplateParameter<'_>, problem: &str, at: At) -> Failure {
    let name = parameter.name;
    Failure::invalid(
        at,
        format!("the template's parameter `{name}` has {problem}"),
    )
}

/// The argument once it has the parameter's type, and what the parameter then means.
fn meaning(
    unit: &mut Unit<'_>,
    scope: ScopeId,
    parameter: &TemplateParameter<'_>,
    argument: Argument,
    at: At,
) -> Result<(Argument, Found)> {
    match &argument {
        Argument::Pack(elements) if parameter.is_pack => {
            unit.budget.spend(elements.len());
            let each = elements
                .iter()
                .map(|it| meaning(unit, scope, parameter, it.clone(), at));
            let (arguments, found): (Vec<_>, Vec<_>) = each.collect::<Result<_>>()?;
            Ok((Argument::Pack(arguments.into()), Found::Pack(found.into())))
        }
        Argument::Expansion(pattern, _) if parameter.is_pack => {
            let (_, found) = meaning(unit, scope, parameter, Argument::clone(pattern), at)?;
            Ok((argument, found))
        }
        Argument::Type(ty) if parameter.is_type || ty.is_pattern() => {
            // A typedef's alignment does not pass through a template.
            let ty = Type {
                alignment: TypedefAlignment::default(),
                ..ty.clone()
            };
            Ok((Argument::Type(ty.clone()), parameter.in_pattern(ty)))
        }
        Argument::Value(_) | Argument::Typed(..) | Argument::Address(_) if !parameter.is_type => {
            parse::outside(unit, scope, parameter.start, |parser| {
                non_type_meaning(parser, &argument, at)
            })
        }
        _ => Err(wrong(parameter, "the wrong kind of argument", at)),
    }
}

/// What [`meaning`] gives for a non-type parameter, whose declaration is at the cursor.
fn non_type_meaning(
    parser: &mut parse::Parser<'_, '_>,
    argument: &Argument,
    at: At,
) -> Result<(Argument, Found)> {
    let declared = specifiers::type_id(parser)?;
    let is_auto = declared
        .layers()
        .any(|it| it.kind == Kind::Parameter(Type::AUTO));
    let ty = match argument {
        _ if !is_auto => declared,
        Argument::Typed(_, own) => own.clone(),
        _ => {
            let what = "an `auto` parameter of a template whose argument is no written integer or function";
            return Err(Failure::refused(at, what));
        }
    };
    let plain = argument.integer().map_or(argument.clone(), Argument::Value);
    let value = parameter_value(&mut parser.builder, &ty, &plain, at)?;
    let kept = match value.integer() {
        Some(own) if is_auto => Argument::Typed(own, ty),
        Some(own) => Argument::Value(own),
        None => plain,
    };
    Ok((kept, Found::Value(value)))
}

/// Converts a non-type argument to the type of its parameter.
fn parameter_value(
    builder: &mut Builder<'_, '_>,
    ty: &Type,
    argument: &Argument,
    at: At,
) -> Result<Operand> {
    match *argument {
        Argument::Value(value) if builder.unit.stored_number(ty).is_some() => {
            let given = Operand::known(Number::Long, Value::Integer(value, Scalar::Long));
            Ok(conversions::to_number(
                builder.unit,
                given,
                &ty.unqualified(),
            ))
        }
        Argument::Value(value) if ty.referred().is_function() => {
            let address = Value::Integer(value, Scalar::ULong);
            Ok(Operand::known(ty.referred().pointer(), address).with_form(Form::Function))
        }
        // A null pointer, as in `enable_if_t<...> * = nullptr`, or a function.
        Argument::Value(value)
            if ty.pointed_function().is_some() || (value == 0 && ty.target().is_some()) =>
        {
            let scalar = if value == 0 {
                Scalar::Int
            } else {
                Scalar::ULong
            };
            Ok(Operand::known(
                ty.unqualified(),
                Value::Integer(value, scalar),
            ))
        }
        Argument::Address(ref name) if ty.is_reference() || ty.target().is_some() => {
            let mut variable = builder.unit.instantiations.addressed[name].clone();
            if !ty.is_reference()
                && variable.ty.target().map(Type::unqualified) != ty.target().map(Type::unqualified)
            {
                variable = Operand::rvalue(
                    variable.ty.pointer(),
                    places::address(builder, &variable, at)?,
                );
            }
            let value =
                conversions::convert(builder, variable, &ty.decayed(), UserConversions::None, at)?;
            Ok(Operand {
                ty: ty.decayed().referred().clone(),
                ..value
            })
        }
        Argument::Address(_) => Err(Failure::new(at, Cause::Refused, expressions::WANTED)),
        _ => Err(Failure::refused(
            at,
            "a template's parameter that is no type, integer, pointer or reference",
        )),
    }
}

/// The arguments, as a list in which none is left to its default.
pub fn all_given(arguments: &[Argument]) -> Vec<Option<Argument>> {
    arguments.iter().cloned().map(Some).collect()
}

pub fn check_instantiation_count(unit: &Unit<'_>, at: At) -> Result<()> {
    if unit.instantiations.count() + unit.functions.instantiation_count
        <= limits::TEMPLATE_INSTANTIATIONS
    {
        return Ok(());
    }
    let message = format!(
        "templates have more instantiations than the limit of {}",
        limits::TEMPLATE_INSTANTIATIONS
    );
    Err(Failure::new(at, Cause::Exhausted, message))
}
